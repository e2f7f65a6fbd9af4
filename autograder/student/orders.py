"""Comparers for which the order of items, rows or columns may be free."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

from .compare import Tolerance, equal
from .comparers import Comparer
from .conforming import SETS, MismatchError, as_rows, column_of, in_order, sort_key
from .values.types import SEQUENCES, Cells, Labels, Table, rows

_WORTH_SEARCHING = 40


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
