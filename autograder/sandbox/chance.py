"""Seeds, so that a regrade repeats even where a generator is made without one, and yet each worker draws its own."""

import os
import random
import sys
from multiprocessing import current_process
from typing import Any

# Source, since a worker that is spawned afresh cannot import this module.
_SEED = """
import random
random.seed(seed)
if numpy_too:
    import numpy.random
    numpy.random.bit_generator.randbits = random.Random(seed).getrandbits
    if afresh:
        numpy.random.seed(seed % 2**32)
"""
_COMPILED = compile(_SEED, __file__, "exec")


class _Seeds:
    """Deals a seed to each new process."""

    def __init__(self) -> None:
        self._dealer = random.Random(1)
        self._next = 0

    def deal(self) -> None:
        self._next = self._dealer.getrandbits(64)

    def apply(self, afresh: bool = False) -> None:
        """As anywhere else, a forked worker goes on from its parent's `np.random.seed`."""
        self._dealer.seed(self._next + 1)
        exec(_COMPILED, self._arguments(afresh))

    def __reduce__(self) -> tuple[Any, ...]:
        self.deal()
        return exec, (_SEED, self._arguments(afresh=True))

    def _arguments(self, afresh: bool) -> dict[str, int]:
        return {"seed": self._next, "afresh": afresh, "numpy_too": "numpy.random" in sys.modules}


def seed_generators() -> None:
    seeds = _Seeds()
    seeds.apply(afresh=True)
    os.register_at_fork(before=seeds.deal, after_in_child=seeds.apply)
    current_process()._config["seeds"] = seeds  # type: ignore[attr-defined]  # pickled for each spawned worker
