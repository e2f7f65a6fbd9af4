"""A zero needs evidence too. Where the cause may be ours, the part goes to a person."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.grading.hidden_run import HiddenRun
from autograder.grading.scoring import Scored, for_a_person
from autograder.submissions.cells import Cell


@dataclass(frozen=True)
class Miss:
    """How a test came to give less than full marks."""

    cause: str  # the type of the first error behind it, the limit that stopped it, or how its results were wrong
    line: int | None = None  # of the test, where the cause is the test's own

    def is_like(self, other: "Miss") -> bool:
        return self.cause == other.cause and (self.line == other.line or None in (self.line, other.line))


ModelMisses = Mapping[tuple[str, str], Miss]  # by notebook and grade id


def miss_of(scored: Scored, test: Cell) -> Miss:
    run, item = scored.run, scored.items[test]
    cell = run.failed_cell(test) or test
    result = run.results[cell]
    if result.stopped:
        return Miss(result.stopped)
    if error := result.cause:
        return Miss(error.type, error.frames[0][1] if cell is test and error.frames else None)
    return Miss(f"{item.points} points, {item.behaviour}")


def with_doubts(scored: Scored, model_misses: Callable[[], ModelMisses]) -> Scored:
    """`model_misses` may have to wait for the instructor's own solution to run, so it is asked only if need be."""
    reasons = {test: _doubt(scored, test, model_misses) for test in scored.missed}
    return scored.with_items({test: for_a_person(scored.items[test], why) for test, why in reasons.items() if why})


def _doubt(scored: Scored, test: Cell, model_misses: Callable[[], ModelMisses]) -> str | None:
    item = scored.items[test]
    scored_by_the_test = item.status == "partial" and test not in scored.run.judged
    if item.status in ("manual", "not_attempted") or scored_by_the_test:
        return None
    if refused := _refusal(scored.run, test):
        return f"The grader does not allow {refused}, which this answer may need, so a person must mark it."
    model = model_misses().get((scored.notebook.name, item.cell))
    if model and model.is_like(miss_of(scored, test)):
        return "The instructor's own solution fails this test in the same way, so a person must mark it."
    return None


def _refusal(run: HiddenRun, test: Cell) -> str | None:
    """What the sandbox denied to the test, or to a cell that it needs."""
    return next((refused for cell in (*run.needed_by(test), test) for refused in run.results[cell].refusals), None)
