"""Which answers an exercise file declares, as far as can be told without running it."""

import ast
import re
import warnings
from functools import lru_cache


def may_declare(text: str, name: str) -> bool:
    if name not in text:
        return False
    names = _declared(text)
    return name in names if names is not None else bool(re.search(rf"""(def|class)\s+{name}\b|["']{name}["']""", text))


def is_open_ended(text: str) -> bool:
    """Whether it may declare names that it does not spell out, as in a loop."""
    return _declared(text) is None


@lru_cache(maxsize=512)
def _declared(text: str) -> frozenset[str] | None:
    """None unless every use of an Exercise in it is a plain declaration."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None
    exercises, names, understood = set[str](), set[str](), set[ast.expr | None]()
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("Exercise") | ast.Attribute(_, "Exercise") as maker)):
                exercises.add(name)
                understood.add(maker)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                for owner in (_owner(each, exercises) for each in statement.decorator_list[:1]):
                    names |= {name} if owner else set()
                    understood.add(owner)
            case ast.Expr(ast.Call() as call) | ast.Assign(_, ast.Call() as call) if owner := _owner(call, exercises):
                match [*call.args[:1], *(each.value for each in call.keywords if each.arg == "name")]:
                    case [ast.Constant(str(name))]:
                        names.add(name)
                        understood.add(owner)
    nodes = list(ast.walk(tree))
    understood |= {node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr == "file"}
    used = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
    is_plain = all(node in understood for node in used if node.id in (*exercises, "Exercise"))
    return frozenset(names) if exercises and is_plain else None


def _owner(call: ast.expr, exercises: set[str]) -> ast.expr | None:
    """The `exercise` in `exercise.method(...)`."""
    match call:
        case ast.Call(ast.Attribute(ast.Name(name) as owner)) | ast.Attribute(ast.Name(name) as owner):
            return owner if name in exercises else None
    return None
