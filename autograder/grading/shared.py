"""What one run's submissions share on each machine. Each is a saving only: no score depends on what is kept here."""

from typing import Any

from autograder.grading.once import Once
from autograder.judge.verdict import Verdict
from autograder.sandbox.sealed import SealedAnswers
from autograder.sandbox.wire import Output
from autograder.student.diagnosis import Finding

_MOST_PICTURES = 400
_MOST_RULINGS = 4000


class Shared:
    def __init__(self) -> None:
        self.model = Once[Any]()  # the run of the instructor's solution
        self.pictures = Once[list[Output]](_MOST_PICTURES)
        self.variants = Once[set[int]](_MOST_PICTURES)  # of each figure that the instructor's cells draw
        self.cells_drawn = Once[object](_MOST_PICTURES)
        self.stand_in_answers = Once[SealedAnswers](200)
        self.verdicts = Once[Verdict | None](_MOST_RULINGS)
        self.findings = Once[Finding](_MOST_PICTURES)  # each may hold a picture
        self.open_results = Once[bytes](_MOST_RULINGS)  # a digest of them, by that of the same answer's hidden ones
