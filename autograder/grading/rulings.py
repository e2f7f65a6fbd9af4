"""The judge's verdicts and words. Most of a class gives the same few results, so each is worked out once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from msgspec import msgpack

from autograder.grading.job import Job
from autograder.grading.running import StepResult
from autograder.grading.steps import batches_of, outcomes_in
from autograder.judge.lookalike import Naming, naming_in
from autograder.judge.part import Part
from autograder.judge.verdict import Verdict
from autograder.student.calls import Outcome
from autograder.student.cost import TooSlowError
from autograder.student.diagnosis import Finding


@dataclass(frozen=True)
class Judged:
    """The judge's verdict on an answer, and how the answer was called to reach it."""

    name: str
    verdict: Verdict
    grounds: bytes  # a digest of all that the verdict follows from
    sources: Sequence[str]  # the code that had run
    uses: frozenset[str]  # the names that it refers to, directly or through the notebook's other functions
    at_the_end: bool = False  # after the last cell, and not where its test stands
    stand_ins: Sequence[str] = ()  # the student's wrong functions, which the judge answered for

    @property
    def needs_words(self) -> bool:
        """Whether it has lost points, for a reason that only results which may be shown can give."""
        verdict = self.verdict
        return verdict.share < 1 and verdict.attempted and not (verdict.finding or verdict.undecided)


def digest_of(*results: StepResult | None, also: object = None) -> bytes:
    """Equal for calls that brought back exactly the same."""
    replies = (result and result.reply for result in results)
    returned = [reply.results if reply and not reply.failure else None for reply in replies]
    return hashlib.sha256(msgpack.encode((returned, repr(also)))).digest()


def verdict_on(
    job: Job, name: str, results: Sequence[StepResult], sources: Sequence[str]
) -> tuple[Verdict | None, bytes]:
    """From the result of each secret batch, with its grounds. No verdict unless the first is well formed."""
    part = job.part(name)
    sources = sources if part.spec.trial.forbidden else ()
    grounds = digest_of(*results, also=(name, sources))
    return job.shared.verdicts.get(grounds, lambda: _judge(part, results, sources)), grounds


def _judge(part: Part, results: Sequence[StepResult], sources: Sequence[str]) -> Verdict | None:
    first, *timed = (len(batch.cases) for batch, _ in batches_of(part, True))
    if not (outcomes := outcomes_in(results[0], first)):
        return None
    for result, count in zip(results[1:], timed, strict=True):
        outcomes += outcomes_in(result, count) or [Outcome(error=TooSlowError.__name__)] * count
    return part.judge(outcomes, sources)


def finding_for(job: Job, judged: Judged, shown: StepResult | None) -> Finding:
    """`shown` must hold nothing that a hidden case could have reached."""
    part = job.part(judged.name)
    naming = naming_in(judged.name, judged.sources) if part.spec.is_called else Naming()

    def explain() -> Finding:
        outcomes = outcomes_in(shown, len(batches_of(part, False)[0][0].cases))
        return part.explain(replace(judged.verdict, naming=naming), outcomes)

    return replace(job.shared.findings.get((judged.grounds, digest_of(shown), naming), explain))
