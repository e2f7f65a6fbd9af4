"""Recognise the test cells that call the judge."""

import ast

from autograder.judge.errors import ExerciseError


def scored_name(source: str) -> str | None:
    """The answer that a cell hands to `score`, or None for a plain test."""
    if "autograder" not in source:
        return None
    try:
        statements = ast.parse(source).body
    except SyntaxError:
        return None
    imports = [node for node in statements if isinstance(node, ast.ImportFrom) and node.module == "autograder"]
    if not any(alias.name == "score" for node in imports for alias in node.names):
        return None
    calls = [_call(node) for node in statements if not isinstance(node, ast.ImportFrom)]
    if not calls or calls[-1][0] != "score" or any(function != "check" for function, _ in calls[:-1]):
        raise ExerciseError(f"A cell that imports `score` may hold only `check(x)` and a final `score(x)`:\n{source}")
    return calls[-1][1]


def _call(node: ast.stmt) -> tuple[str, str]:
    match node:
        case ast.Expr(ast.Call(ast.Name(function), [ast.Name(name) | ast.Constant(str(name))])):
            return function, name
    return "", ""
