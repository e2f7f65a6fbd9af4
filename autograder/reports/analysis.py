"""The class in numbers: the spread of scores, and how hard and how telling each exercise was."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from autograder.reports.answers import Answer, ClassWork
from autograder.reports.groups import Group, group_answers

FEWEST_TO_CORRELATE = 10
_BINS = 10


@dataclass
class PartSummary:
    number: int  # its place in the assignment
    answers: list[Answer]
    groups: list[Group]
    counted: bool  # everyone has a score for it, so that it can go into totals that are compared

    @property
    def name(self) -> str:
        return self.answers[0].item.part

    @property
    def max_points(self) -> float:
        return self.answers[0].mark.max_points

    @cached_property
    def outcomes(self) -> Counter[str]:
        return Counter(map(_outcome, self.answers))


@dataclass
class Exercise:
    title: str
    parts: list[PartSummary] = field(default_factory=list)
    mean_share: float | None = None
    separation: float | None = None


@dataclass
class Spread:
    possible: float
    median: float
    mean: float
    quartiles: tuple[float, float]
    bins: list[int]  # students in each tenth of the points possible


class Analysis:
    """Scores are taken before late penalties, which say nothing about what was understood."""

    def __init__(self, work: ClassWork) -> None:
        self.size = len(work.graded)
        several = len({notebook for notebook, _ in work.parts}) > 1
        exercises: dict[tuple[str, str], Exercise] = {}
        for number, ((notebook, _), answers) in enumerate(work.parts.items(), 1):
            item = answers[0].item
            counted = sum(answer.mark.points is not None for answer in answers) == self.size
            new = Exercise(f"{notebook}: {item.title}" if several else item.title)
            exercise = exercises.setdefault((notebook, item.exercise), new)
            exercise.parts.append(PartSummary(number, answers, group_answers(answers), counted))
        self.exercises = list(exercises.values())
        parts = [part for exercise in self.exercises for part in exercise.parts]
        totals, possible = _totals(parts)
        self.uncounted_points = sum(part.max_points for part in parts if not part.counted)
        self.spread = _spread(list(totals.values()), possible) if possible else None
        for exercise in self.exercises:
            scores, worth = _totals(exercise.parts)
            if worth:
                exercise.mean_share = statistics.fmean(scores.values()) / worth
                exercise.separation = _separation(scores, totals)

    def most_common(self, count: int) -> list[tuple[Exercise, PartSummary, Group]]:
        """The mistakes that most students share, across the assignment."""
        shared = [
            (exercise, part, group)
            for exercise in self.exercises
            for part in exercise.parts
            for group in part.groups
            if group.kind in ("misconception", "fix", "unlisted") and len(group.answers) > 1
        ]
        return sorted(shared, key=lambda each: -len(each[2].answers))[:count]


def _outcome(answer: Answer) -> str:
    points, possible = answer.mark.points, answer.mark.max_points
    if points is None:
        return "unmarked"
    if points >= possible and (possible or answer.item.status == "correct"):
        return "right"
    return "partial" if points > 0 else "blank" if answer.item.status == "not_attempted" else "wrong"


def _totals(parts: list[PartSummary]) -> tuple[dict[str, float], float]:
    """Each student's points on the counted parts, and the points possible there."""
    counted = [part for part in parts if part.counted]
    totals: defaultdict[str, float] = defaultdict(float)
    for part in counted:
        for answer in part.answers:
            totals[answer.student] += answer.mark.points or 0
    return totals, sum(part.max_points for part in counted)


def _spread(totals: list[float], possible: float) -> Spread:
    tenths = Counter(min(max(int(round(total / possible * _BINS, 6)), 0), _BINS - 1) for total in totals)
    low, median, high = statistics.quantiles(totals, method="inclusive") if len(totals) > 1 else totals * 3
    return Spread(possible, median, statistics.fmean(totals), (low, high), [tenths[i] for i in range(_BINS)])


def _separation(scores: dict[str, float], totals: dict[str, float]) -> float | None:
    """The correlation with the score on the other exercises. With the whole, an exercise would flatter itself."""
    own = [round(score, 6) for score in scores.values()]
    rest = [round(totals[student] - score, 6) for student, score in scores.items()]
    if len(own) < FEWEST_TO_CORRELATE or len(set(own)) == 1 or len(set(rest)) == 1:
        return None
    return statistics.correlation(own, rest)
