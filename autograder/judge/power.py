"""How small a fault a comparison of random results will find."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from autograder.student.distributions import SameDistribution
from autograder.student.spec import Case, Spec

_TRIALS = 200


def power_of(spec: Spec, cases: Sequence[Case]) -> Iterator[str]:
    comparer = spec.comparer
    if not isinstance(comparer, SameDistribution):
        return
    gap = comparer.detected_gap
    shift = f"a bell curve moved by {2 * NormalDist().inv_cdf((1 + min(gap, 0.999)) / 2):.2f} standard deviations"
    yield (
        f"a right answer fails less than once in a million; with {comparer.draws} draws, "
        + (f"{shift} is caught 99 times in 100" if gap < 1 else "no fault is sure to be caught")
    )
    rng = np.random.default_rng(0)
    for mistake in spec.mistakes:
        pairs = [(case.mistaken[mistake.name], case.expected) for case in cases]
        caught = sum(
            any(
                wrong.error or comparer.mismatch(_resampled(wrong.value, rng), _resampled(right, rng), spec.tolerance)
                for wrong, right in pairs
            )
            for _ in range(_TRIALS)
        )
        yield f"misconception {mistake.name} is caught in {caught} of {_TRIALS} resamplings of its draws"


def _resampled(draws: object, rng: np.random.Generator) -> object:
    return draws[rng.integers(len(draws), size=len(draws))] if isinstance(draws, np.ndarray) else draws
