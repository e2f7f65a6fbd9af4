"""What counts as right, where that is more than being equal. These ship in the kit, so they hold no answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .compare import Tolerance, conform, mismatch
from .conforming import MismatchError, as_array, as_rows, sort_key
from .values.types import SEQUENCES, Opaque, Table


@dataclass(frozen=True)
class Comparer:
    """Equality. Most subclasses only say how to line an answer up with the expected one first."""

    keeps_form: ClassVar[bool] = True  # every right answer has the type and the size of the expected one
    is_random: ClassVar[bool] = False
    is_costly: ClassVar[bool] = False  # to observe, so only the public cases are run again for a counterexample
    advice: ClassVar[str] = ""

    @property
    def patience(self) -> float:
        """How many times the usual time limit its observations need."""
        return 1

    def mismatch(
        self, got: Any, want: Any, tolerance: Tolerance, arguments: Sequence[Any] = ()
    ) -> MismatchError | None:
        try:
            return mismatch(*self.lined_up(got, want, tolerance), tolerance)
        except MismatchError as error:
            return error

    def lined_up(self, got: Any, want: Any, tolerance: Tolerance) -> tuple[Any, Any]:
        return got, want

    def alike(self, one: Any, other: Any, tolerance: Tolerance) -> bool:
        """Whether two wrong answers are the same mistake."""
        return self.mismatch(one, other, tolerance) is None

    def for_parameters(self, parameters: list[str]) -> "Comparer":
        """Once the names of a case's arguments are known."""
        return self

    def observer(self, probe: Any, role: str) -> Any:
        """The probe whose data this compares, given the author's. `Computed.trial_for` lists the roles."""
        return probe

    def picture(self, got: Any) -> str:
        """A PNG of the answer, in base64, if its probe took one."""
        return ""

    def discreetly(self, wrong: MismatchError) -> str:
        """Its own words for a mismatch with a secret value, if it has any."""
        return ""

    def unfit(self, want: Any) -> str:
        """Why this comparer cannot judge by this expected value, if it cannot."""
        return ""


@dataclass(frozen=True)
class UpToScale(Comparer):
    """Any multiple but zero. With `axis` 0, each column has a multiple of its own, and with 1 each row."""

    axis: int | None = None
    advice = "Any multiple of the expected result is right too, so yours is shown rescaled to match it."

    def lined_up(self, got: Any, want: Any, tolerance: Tolerance) -> tuple[Any, Any]:
        if isinstance(want, Table):
            got = conform(got, want)
        want = np.asarray(as_rows(want, got, want) if isinstance(want, Table | list) else want, float)
        got = as_array(got, want)
        with np.errstate(all="ignore"):
            scaled = got * self._factor(got, want)
        return np.where(np.isfinite(scaled), scaled, got), want

    def _factor(self, got: Any, want: Any) -> Any:
        sizes = [np.sqrt((each * each).sum(self.axis, keepdims=True)) for each in (want, got)]
        return self._sign(got, want) * np.where(sizes[0] > 0, sizes[0], np.nan) / sizes[1]

    def _sign(self, got: Any, want: Any) -> Any:
        return np.where((got * want).sum(self.axis, keepdims=True) < 0, -1, 1)

    def unfit(self, want: Any) -> str:
        numeric = all(isinstance(each, np.ndarray) for each in (want.data if isinstance(want, Table) else [want]))
        dimensions = 1 + (want.columns is not None) if isinstance(want, Table) else np.ndim(want) if numeric else 0
        return "" if numeric and dimensions > (self.axis or 0) else "it needs an array of real numbers with that axis"


@dataclass(frozen=True)
class UpToSign(UpToScale):
    advice = "The opposite sign is right too, so yours is shown with the sign that matches best."

    def _factor(self, got: Any, want: Any) -> Any:
        return self._sign(got, want)


@dataclass(frozen=True)
class UpToLabels(Comparer):
    """The same items share a label, whatever the labels are."""

    keeps_form = False
    advice = "What the groups are called does not matter: only which items share one."

    def mismatch(
        self, got: Any, want: Any, tolerance: Tolerance, arguments: Sequence[Any] = ()
    ) -> MismatchError | None:
        try:
            theirs, wanted = as_rows(got, got, want), as_rows(want, want, want)
        except MismatchError as error:
            return error
        if len(theirs) != len(wanted) or any(isinstance(label, Opaque) for label in theirs):
            return MismatchError("shape", got, want)
        for i, (mine, right) in enumerate(zip(_first_seen(theirs), _first_seen(wanted), strict=True)):
            if mine != right:
                did, should = ("together", "apart") if mine < right else ("apart", "together")
                reason = f"It puts items {min(mine, right)} and {i} {did}, but they belong {should}."
                return MismatchError("value", got, want, reason=reason)
        return None

    def unfit(self, want: Any) -> str:
        return "" if isinstance(want, (*SEQUENCES, Table)) else "up_to_labels needs a sequence of labels"


def _first_seen(labels: list[Any]) -> list[int]:
    first: dict[Any, int] = {}
    return [first.setdefault(sort_key(label), position) for position, label in enumerate(labels)]
