"""Say what kind of change a fix makes, in words from fixed lists, so that nothing of the fix itself shows."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from autograder.gradebook.advice import KINDS
from autograder.sandbox.search.edits import is_unwritten
from autograder.sandbox.search.mutations import SIGNS
from autograder.student.beginners import SLIPS
from autograder.student.lines import Block, Change, Code, changes

_EMPTY = re.compile(r"if (len\(\w+\) (== 0|< 1)|not \w+|\w+ == (\[\]|\(\)|''|\{\})( or .*)?):")
_ONE_OFF = re.compile(r" [-+] 1\b")


class Described(NamedTuple):
    change: Change
    kind: str
    lesson: str


@lru_cache(maxsize=1024)
def describe(before: Block, after: Block) -> list[Described]:
    edits = changes(before, after)
    if is_unwritten(Code(before)):
        return [_plainly((1, len(before), after[1:]), "unwritten")]
    if (
        len(before) > 2
        and not {line.strip() for line in before[1:]} & {line.strip() for line in after[1:]}
        and len(before) != len(after)
    ):
        return [_plainly((1, len(before), after[1:]), "approach")]
    removed = {line.strip() for start, end, _ in edits for line in before[start:end]}
    added = {line.strip() for _, _, new in edits for line in new}
    found = []
    for edit in edits:
        start, end, new = edit
        old, fresh = [line.strip() for line in before[start:end]], [line.strip() for line in new]
        if old and [line for line in old if line != "else:"] == [line for line in fresh if line != "else:"]:
            found.append(_plainly(edit, "indentation"))
        elif old and not new:
            found.append(_plainly(edit, "misplaced" if added & set(old) - {"else:"} else "extra"))
        elif not old:
            found += [] if removed >= set(fresh) else [_missing(edit)]
        elif len(old) == len(new):
            found += (_line((at, at + 1, (line,)), before) for at, line in enumerate(new, start))
        else:
            found.append(_plainly(edit, "logic"))
    return found


def lesson_of(described: Sequence[Described], slips: Sequence[str]) -> str:
    lessons = [SLIPS[name].title for name in slips] or sorted(each.lesson for each in described)
    return "; ".join(dict.fromkeys(lessons))


def _plainly(change: Change, kind: str, detail: str = "") -> Described:
    return Described(change, kind, KINDS[kind][1] + (f": {detail}" if detail else ""))


def _missing(change: Change) -> Described:
    first = change[2][0].strip()
    if first.startswith(("if ", "elif ", "else:")):
        return _plainly(change, "missing-case", "empty input" if _EMPTY.search(first) else "")
    return _plainly(change, "missing-result" if first.startswith("return") else "missing-step")


def _line(change: Change, before: Block) -> Described:
    old, new = before[change[0]].strip(), change[2][0].strip()
    if old == new:
        return _plainly(change, "indentation")
    one, other = _statement(old), _statement(new)
    if not (one and other) or ast.dump(one) == ast.dump(other):
        return _plainly(change, "logic")
    if type(one) is not type(other):
        return _plainly(change, "operator" if {type(one), type(other)} == {ast.Assign, ast.AugAssign} else "logic")
    *path, (was, becomes) = _parting(one, other)
    if type(was) in SIGNS and type(becomes) in SIGNS:
        kind = "comparison" if isinstance(was, ast.cmpop) else "operator"
        signs = SIGNS[type(was)], SIGNS[type(becomes)]
        detail = f"`{signs[0]}` where `{signs[1]}` is needed"
        if set(signs) in ({"<", "<="}, {">", ">="}):
            return Described(
                change,
                kind,
                "Boundaries: " + ("the equal case is left out" if "=" in signs[1] else "the equal case is let in"),
            )
        return _plainly(change, kind, detail)
    kind = _kind([pair[0] for pair in path], was, becomes)
    if (
        isinstance(one, ast.Assign)
        and not isinstance(one.value, ast.BinOp | ast.Call)
        and kind in ("constant", "formula")
    ):
        kind = "start" if any(line.lstrip().startswith(("for ", "while ")) for line in before[change[0] :]) else kind
    return _plainly(change, kind, "off by one" if _ONE_OFF.sub("", old) == _ONE_OFF.sub("", new) else "")


def _kind(around: list[Any], was: Any, becomes: Any) -> str:
    inside = dict(zip(around, [*around[1:], was], strict=False))  # the child through which the change is reached
    if any(getattr(node, "func", None) is child for node, child in inside.items()) and type(was) is type(becomes):
        return "function"
    if isinstance(was, ast.Name) and isinstance(becomes, ast.Name):
        return "variable"
    if any(getattr(node, "slice", None) is child for node, child in inside.items()):
        return "index"
    in_range = any(getattr(getattr(node, "func", None), "id", "") == "range" for node in around)
    if in_range or any(getattr(node, "iter", None) is child for node, child in inside.items()):
        return "range"
    if any(getattr(node, "test", None) is child for node, child in inside.items()):
        return "condition"
    if all(isinstance(getattr(each, "operand", each), ast.Constant) for each in (was, becomes)) and not isinstance(
        around[-1], ast.Return
    ):
        return "constant"
    if isinstance(was, ast.Call) and isinstance(becomes, ast.Call) and ast.dump(was.func) == ast.dump(becomes.func):
        return "arguments"
    whole = around[0] if around else was
    if isinstance(whole, ast.Return) and len(around) <= 1 and not isinstance(was, ast.BinOp):
        return "result"
    return "range" if isinstance(whole, ast.For) else "formula"


def _statement(line: str) -> Any:
    try:
        return ast.parse(re.sub("^elif ", "if ", line) + " pass" * line.endswith(":")).body[0]
    except SyntaxError:
        return None


def _parting(one: Any, other: Any) -> Iterator[tuple[Any, Any]]:
    """Both trees from the top down to the smallest part that holds every difference."""
    yield one, other
    ours, theirs = list(ast.iter_child_nodes(one)), list(ast.iter_child_nodes(other))
    if type(one) is type(other) and len(ours) == len(theirs) and getattr(one, "attr", "") == getattr(other, "attr", ""):
        differing = [pair for pair in zip(ours, theirs, strict=True) if ast.dump(pair[0]) != ast.dump(pair[1])]
        if len(differing) == 1:
            yield from _parting(*differing[0])
