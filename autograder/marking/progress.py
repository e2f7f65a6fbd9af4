"""How far the marking of a question has got, and how each marker has scored it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple, Self

from autograder.gradebook.grades import Standing


class Tally(NamedTuple):
    marker: str
    answers: int
    mean: float


class Progress(NamedTuple):
    waiting: int
    changed: int
    marked: int
    blank: int
    markers: list[Tally]

    @classmethod
    def of(cls, standings: Iterable[Standing], is_test: bool) -> Self:
        """Of a test's answers, only those count that came to a person."""
        counts, scores = Counter[str](), defaultdict[str, list[float]](list)
        for each in standings:
            counts[status := each.status] += 1
            if status == "marked":
                scores[each.by or ("Formgrader or a group" if is_test else "Formgrader")].append(each.manual or 0)
        markers = [Tally(marker, len(given), fmean(given)) for marker, given in sorted(scores.items())]
        return cls(
            counts["waiting"], counts["changed"], counts["marked"], 0 if is_test else counts["automatic"], markers
        )

    @property
    def done(self) -> int:
        return self.marked + self.blank

    @property
    def total(self) -> int:
        return self.done + self.waiting + self.changed
