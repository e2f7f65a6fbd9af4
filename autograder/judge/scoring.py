"""Score an answer on its hidden cases, and explain it from cases that may be shown. Each kind says how."""

from collections.abc import Sequence
from typing import Any

from autograder.judge.part import Part
from autograder.judge.verdict import KNOWN_ERRORS, Verdict
from autograder.student.calls import Outcome
from autograder.student.diagnosis import Finding

__all__ = ["KNOWN_ERRORS", "Verdict", "explain", "judge", "outcomes_of", "points_for"]


def outcomes_of(part: Part, answer: Any, secret: bool = True) -> list[Outcome]:
    """Run an answer in this process. That is for staff code only; students' code runs in the sandbox."""
    batches = part.batches(secret)
    return [each for batch in batches for each in batch.trial.run(answer, [case.arguments for case in batch.cases])]


def judge(part: Part, outcomes: Sequence[Outcome], sources: Sequence[str] = ()) -> Verdict:
    return part.judge(outcomes, sources)


def explain(part: Part, verdict: Verdict, shown: Sequence[Outcome] | None) -> Finding:
    return part.explain(verdict, shown)


def points_for(share: float, max_points: float) -> float:
    return max_points if share == 1 else round(share * max_points, 4)
