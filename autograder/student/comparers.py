"""What counts as right, where that is more than being equal. These ship in the kit, so they hold no answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from .compare import Tolerance, conform, equal, mismatch
from .conforming import SETS, MismatchError, as_array, as_rows, column_of, in_order, sort_key
from .values.types import SEQUENCES, Cells, Labels, Opaque, Table, rows

_WORTH_SEARCHING = 40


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
class AnyOrder(Comparer):
    """With `depth` 2, the order within each item is free too."""

    depth: int = 1
    keeps_form = False  # a set will do
    advice = "The order does not matter here, so look for an item that is missing, extra or repeated."

    def lined_up(self, got: Any, want: Any, tolerance: Tolerance) -> tuple[Any, Any]:
        if isinstance(want, Table):
            return SameTable(row_order=False).lined_up(got, want, tolerance)
        theirs, wanted = self._items(got, want, self.depth), self._items(want, want, self.depth)
        if len(theirs) != len(wanted):
            raise MismatchError("shape", got, want)
        return [theirs[i] for i in pairing(theirs, wanted, tolerance)], wanted

    def _items(self, value: Any, want: Any, depth: int) -> list[Any]:
        items = in_order(value) if isinstance(value, SETS) else as_rows(value, value, want)
        if depth == 1:
            return items
        return [in_order(self._items(i, want, depth - 1)) if isinstance(i, (*SEQUENCES, *SETS)) else i for i in items]

    def unfit(self, want: Any) -> str:
        return "" if isinstance(want, (*SEQUENCES, *SETS, Table)) else "any_order needs a sequence or a table"


def pairing(got: list[Any], want: list[Any], tolerance: Tolerance) -> list[int]:
    """For each expected item, the position of its counterpart: an equal one if there is one."""
    waiting = defaultdict(list)
    for position in reversed(range(len(got))):
        waiting[sort_key(got[position])].append(position)
    keys = [sort_key(item) for item in want]
    found = {i: waiting[key].pop() for i, key in enumerate(keys) if waiting[key]}
    spare = [position for key in sorted(waiting) for position in waiting[key]]
    lacking = sorted(set(range(len(want))) - found.keys(), key=keys.__getitem__)
    sorted_will_do = all(equal(got[j], want[i], tolerance) for i, j in zip(lacking, spare, strict=True))
    for i in lacking if not sorted_will_do and len(lacking) <= _WORTH_SEARCHING else ():
        if (near := next((j for j in spare if equal(got[j], want[i], tolerance)), None)) is not None:
            found[i] = spare.pop(spare.index(near))
    found |= zip([i for i in lacking if i not in found], spare, strict=True)
    return [found[i] for i in range(len(want))]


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


@dataclass(frozen=True, kw_only=True)
class SameTable(Comparer):
    """Each flag says whether that part of a Series or a DataFrame counts."""

    index: bool = True
    row_order: bool = True
    column_order: bool = True
    names: bool = False  # of the index, and of a Series
    types: bool = False

    def lined_up(self, got: Any, want: Any, tolerance: Tolerance) -> tuple[Any, Any]:
        if not (isinstance(got, Table) and isinstance(want, Table)) or (got.columns is None) != (want.columns is None):
            return got, want
        strict = {*want.strict, *(aspect for aspect in ("names", "types") if getattr(self, aspect))}
        want = replace(want, strict=tuple(sorted(strict)))
        if len(got.data) != len(want.data):
            return got, want
        if not self.column_order and got.columns is not None and want.columns is not None:
            order = pairing(got.columns.items, want.columns.items, tolerance)
            got = replace(got, columns=_relabelled(got.columns, order), data=[got.data[i] for i in order])
        if len(got.index) != len(want.index):
            if not self.index:
                raise MismatchError("shape", got, want)
            return got, want
        if not self.row_order:
            order = pairing(self._rows(got), self._rows(want), tolerance)
            got = replace(got, index=_relabelled(got.index, order), data=[_taken(each, order) for each in got.data])
        return got if self.index else replace(got, index=want.index), want

    def _rows(self, table: Table) -> list[Any]:
        columns = [rows(column_of(table, position)) for position in range(len(table.data))]
        labels = table.index.items if self.index else [0] * len(table.index)
        return list(zip(labels, *columns, strict=True))

    def unfit(self, want: Any) -> str:
        return "" if isinstance(want, Table) else "same_table needs a Series or a DataFrame"


def _taken(column: Any, order: list[int]) -> Any:
    if not isinstance(column, Cells):
        return column[order]
    stored = column.stored
    return replace(column, stored=[stored[i] for i in order] if isinstance(stored, list) else stored[order])


def _relabelled(labels: Labels, order: list[int]) -> Labels:
    return Labels([_taken(level, order) for level in labels.levels], labels.names)
