"""What grading finds. It is stored as JSON in the gradebook, and nothing in it is secret from its student."""

from typing import Literal

from msgspec import Struct

from autograder.student.diagnosis import Finding

Status = Literal["correct", "partial", "wrong", "not_attempted", "timed_out", "crashed", "manual"]


class Item(Struct, omit_defaults=True):
    """One graded cell."""

    cell: str  # its grade id
    part: str  # the name of the function, value or question; otherwise the grade id
    exercise: str
    title: str
    max_points: float
    points: float | None  # None leaves it to a person
    status: Status
    kind: Literal["function", "value", "choice", "test", "written", "code", "task"]
    answer: str = ""  # the student's code or text
    answer_cells: list[str] = []  # the cells that markers' comments on it are attached to
    finding: Finding | None = None
    groups: dict[str, bool] = {}  # each kind of hidden case, and whether it passed
    behaviour: str = ""  # the same for wrong answers that behave alike


class NotebookResult(Struct, omit_defaults=True):
    name: str
    items: list[Item]
    repairs: list[str] = []
    file: str = ""  # what the student called it
    unanswered: list[str] = []  # answer cells left as released


class Result(Struct):
    notebooks: list[NotebookResult] = []
    held: str | None = None  # why there is no score
    fingerprint: str = ""  # of everything that the scores depend on
    work: str = ""  # of the submitted files alone
    version: int = 1

    @property
    def items(self) -> list[tuple[str, Item]]:
        """Each with its notebook's name."""
        return [(notebook.name, item) for notebook in self.notebooks for item in notebook.items]

    @property
    def repairs(self) -> list[str]:
        return [repair for notebook in self.notebooks for repair in notebook.repairs]
