"""Random results, judged by their distribution.

The answer and the reference are each called many times, and every result is reduced to a few numbers. For each of
those, the two samples are compared by the largest gap between their distribution functions. For n draws from one
distribution, of any shape, that gap exceeds t with a chance of at most e·exp(-n t²) (Wei and Dudley, "Two-sample
Dvoretzky-Kiefer-Wolfowitz inequalities", 2012), so the limit needs no assumption about the exercise.
"""

import math
import random
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from .compare import Tolerance
from .comparers import Comparer
from .conforming import REAL, MismatchError, in_order, is_gap
from .values import plain
from .values.reading import as_float
from .values.types import Array, Table, contents
from .wording import show

FALSE_FAILURE = 1e-6  # for a whole answer
MOST_CASES = 100
_LEADING = 6
_SUMMARIES = (
    "the last value",
    "the mean of the values",
    "the spread of the values",
    "the smallest value",
    "the largest value",
    "the mean step between neighbours",
)
_FEATURES = ("the number of values", *(f"the value at index {i}" for i in range(_LEADING)), *_SUMMARIES)


@dataclass(frozen=True)
class Draws:
    """The probe: a row of features for each call. The arguments are made once, so a generator among them moves on."""

    count: int
    stream: int  # an answer's draws must be independent of the reference's
    inner: Any = None

    def __call__(self, answer: Any, *arguments: Any, **keywords: Any) -> Array:
        given = [*arguments, *keywords.values()]
        for generator in given:
            _move_to_stream(generator, self.stream)
        found = []
        with _seeded(self.stream):
            for _ in range(self.count):
                first, named = [_copy(each) for each in arguments], {k: _copy(v) for k, v in keywords.items()}
                result = self.inner(answer, *first, **named) if self.inner else answer(*first, **named)
                found.append(_features(plain(result)))
        return np.array(found)


def _copy(argument: Any) -> Any:
    """A shuffle in place must not carry over to the next call."""
    return argument.copy() if hasattr(argument, "copy") else argument


def _move_to_stream(generator: Any, stream: int) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = np.random.PCG64([int(generator.integers(2**62)), stream]).state
    elif isinstance(generator, np.random.RandomState | random.Random):
        generator.seed(int(generator.random() * 2**30) + stream)


@contextmanager
def _seeded(stream: int) -> Iterator[None]:
    """So that a regrade repeats, also for code that uses the global generators or makes one without a seed."""
    bits: Any = np.random.bit_generator
    before = random.getstate(), np.random.get_state(), bits.randbits
    random.seed(stream)
    np.random.seed(stream)
    bits.randbits = random.Random(-stream - 1000).getrandbits
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
        bits.randbits = before[2]


def _numbers(value: Any) -> list[float]:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return list(value.ravel().tolist())
    if isinstance(value, REAL):
        return [as_float(value)]
    if value is None or is_gap(value):
        return []
    if isinstance(value, dict):
        return _numbers([value[key] for key in in_order(value)])
    if isinstance(value, Table | set | frozenset):
        return _numbers(value.data if isinstance(value, Table) else in_order(value))
    inside = contents(value)
    if len(inside) or isinstance(value, list | tuple):
        return [number for item in inside for number in _numbers(item)]
    return [float(zlib.crc32(show(value).encode(errors="replace")) % 100_003)]  # any fixed order of labels will do


def _features(result: Any) -> list[float]:
    """Summaries as well as single values, which alone could not tell a shuffle from drawing with replacement."""
    values = np.array(_numbers(result), float)
    leading = [*values[:_LEADING], *[math.nan] * _LEADING][:_LEADING]
    if len(values) < 2:
        return [len(values), *leading, *[math.nan] * len(_SUMMARIES)]
    steps = np.abs(np.diff(values))
    return [len(values), *leading, values[-1], values.mean(), values.std(), values.min(), values.max(), steps.mean()]


def largest_gap(one: Array, other: Array, tolerance: Tolerance) -> float:
    """Values within the tolerance count as tied, so that rounding never decides. That can only narrow the gap."""
    one, other = (np.sort(np.nan_to_num(each, nan=1e305, posinf=1e300, neginf=-1e300)) for each in (one, other))

    def lead(ahead: Array, behind: Array) -> float:
        reach = ahead + tolerance.absolute + min(tolerance.relative, 1) * np.abs(ahead)
        counts = np.searchsorted(ahead, ahead, "right") - np.searchsorted(behind, reach, "right")
        return float(counts.max() / len(ahead))

    return max(lead(one, other), lead(other, one))


@dataclass(frozen=True)
class SameDistribution(Comparer):
    draws: int = 400
    is_random = is_costly = True
    keeps_form = False
    advice = "Call it a few hundred times, and draw a histogram of the results."

    def limit(self, chance: float = FALSE_FAILURE / MOST_CASES) -> float:
        """The gap that a right answer exceeds, on any feature of one case, with at most this chance."""
        return math.sqrt(math.log(math.e * len(_FEATURES) / chance) / self.draws)

    @property
    def detected_gap(self) -> float:
        """A true gap this large is found 99 times in 100, by Hoeffding's inequality."""
        return self.limit() + math.sqrt(math.log(100) / self.draws)

    @property
    def patience(self) -> float:
        return max(1, self.draws / 25)

    def observer(self, probe: Any, role: str) -> Any:
        return Draws(self.draws, {"reference": 1, "misconception": 2}.get(role, 3), probe)

    def unfit(self, want: Any) -> str:
        if self.limit() > 0.7:
            return "same_distribution needs at least 50 draws"
        return (
            "" if len(np.unique(np.nan_to_num(want), axis=0)) > 1 else "every draw is the same; pass `rng`, not a seed"
        )

    def mismatch(
        self, got: Any, want: Any, tolerance: Tolerance, arguments: Sequence[Any] = ()
    ) -> MismatchError | None:
        if not (isinstance(got, np.ndarray) and isinstance(want, np.ndarray) and got.shape == want.shape):
            return MismatchError("type", got, want)
        got = got.astype(float)
        gaps = [largest_gap(got[:, k], want[:, k], tolerance) for k in range(len(_FEATURES))]
        failed = [k for k, gap in enumerate(gaps) if gap > self.limit()]
        if not failed:
            return None
        k = failed[0]
        feature = "the result" if k == 1 and (want[:, 0] == 1).all() else _FEATURES[k]
        reason = f"Over {self.draws} calls, {feature} is not distributed as it should be."
        if k and (np.nan_to_num(got) == np.nan_to_num(got[0])).all():
            reason = f"It gives the same result on all {self.draws} calls. Does it set a seed of its own?"
        return MismatchError("value", got, want, reason=reason, shown=_summaries(got[:, k], want[:, k]))


def _summaries(got: Array, want: Array) -> tuple[str, str]:
    def summary(sample: Array, digits: int) -> str:
        if np.isnan(sample).all():
            return "no number"
        with np.errstate(all="ignore"):
            low, high = (show(each, digits) for each in np.nanquantile(sample, [0.05, 0.95], method="nearest"))
            mean = show(np.nanmean(sample[~np.isinf(sample)]) if np.isfinite(sample).any() else math.inf, digits)
        return (
            f"always {low}" if (sample == sample[0]).all() else f"{mean} on average, and 9 in 10 from {low} to {high}"
        )

    pairs = [(summary(got, digits), summary(want, digits)) for digits in (3, 5, 9)]
    yours, expected = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
    return yours + ", but in another shape" * (yours == expected), expected
