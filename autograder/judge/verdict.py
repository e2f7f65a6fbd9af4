"""What the judge rules on one answer."""

import builtins
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.judge.lookalike import Naming
from autograder.student.calls import Outcome
from autograder.student.compare import conform
from autograder.student.conforming import MismatchError
from autograder.student.diagnosis import Finding
from autograder.student.spec import Case, Mistake
from autograder.student.values import to_data
from autograder.student.values.reading import as_float
from autograder.student.values.types import Cells, Table, contents

# Any other name was chosen by the student's code, and could spell out a hidden input.
KNOWN_ERRORS = {
    name for name, each in vars(builtins).items() if isinstance(each, type) and issubclass(each, BaseException)
}


@dataclass
class Verdict:
    """Holds nothing that the student's code wrote, since hidden inputs passed through that code."""

    share: float
    attempted: bool = True
    groups: dict[str, bool] = field(default_factory=dict)  # each group of hidden cases, and whether it passed
    mistake: Mistake | None = None
    raised: str | None = None  # a built-in exception that a hidden case met
    behaviour: str = ""  # the same for wrong answers that behave alike
    finding: Finding | None = None  # the explanation, where the judge needs no other run to give it
    undecided: str = ""  # why a person must mark it; the share then means nothing
    naming: Naming = field(default_factory=Naming, compare=False)  # for writing a call in the student's own names


def behaviour_of(cases: Sequence[Case], outcomes: Sequence[Outcome]) -> str:
    digest = hashlib.sha256()

    def add(value: Any) -> None:
        if isinstance(value, Table | dict | list | tuple | Cells):
            for item in value.data if isinstance(value, Table) else contents(value):
                add(item)
        elif isinstance(value, int | float) or (isinstance(value, np.ndarray) and value.dtype.kind in "biuf"):
            numbers = value.astype(float) if isinstance(value, np.ndarray) else as_float(value)
            with np.errstate(all="ignore"):
                digest.update((np.nan_to_num(np.round(numbers, 9), nan=-7.7) + 0.0).astype(np.float32).tobytes())
        else:
            digest.update(repr(value.shape if isinstance(value, np.ndarray) else to_data(value)).encode())

    for case, outcome in zip(cases, outcomes, strict=True):
        try:
            add(outcome.error or conform(outcome.value, case.expected))
        except MismatchError as wrong:
            add(wrong.kind)
    return digest.hexdigest()[:16]
