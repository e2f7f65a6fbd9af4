"""Outcomes in this process, and points from a share."""

from typing import Any

from autograder.judge.part import Part
from autograder.student.calls import Outcome


def outcomes_of(part: Part, answer: Any, secret: bool = True) -> list[Outcome]:
    """Run an answer in this process. That is for staff code only; students' code runs in the sandbox."""
    batches = part.batches(secret)
    return [each for batch in batches for each in batch.trial.run(answer, [case.arguments for case in batch.cases])]


def points_for(share: float, max_points: float) -> float:
    return max_points if share == 1 else round(share * max_points, 4)
