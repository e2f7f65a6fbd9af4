"""One case as a student can repeat it: the call as code to paste, and what the call prints."""

import ast
import builtins
import inspect
import io
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from .calls import call_with
from .values import fresh, plain
from .values.as_code import MODULES, as_code
from .values.types import Keywords, Recipe

_MOST_PRINTED = 4000


def pasteable_call(name: str, arguments: Sequence[Any], namespace: dict[str, Any]) -> str:
    """Code that makes exactly this call in the notebook, with any import that the notebook lacks."""
    labels = _labels(namespace[name], len(arguments))
    setup: list[str] = []
    arguments = _spelled_out(list(arguments), setup)
    given = ", ".join(
        as_code(argument) if isinstance(argument, Keywords) else label + as_code(argument)
        for label, argument in zip(labels, arguments, strict=True)
    )
    code = "\n".join([*dict.fromkeys(setup), f"{name}({given})"])
    imports = (
        f"import {module}\n" if module == alias else f"import {module} as {alias}\n"
        for alias, module in MODULES.items()
        if re.search(rf"(?<![\w.]){alias}\.", code) and getattr(namespace.get(alias), "__name__", None) != module
    )
    return "".join(imports) + code


def _spelled_out(value: Any, setup: list[str]) -> Any:
    """A recipe's label is for reading, and may be cut short or name what a student lacks. This makes each one code."""
    if isinstance(value, list | tuple):
        return type(value)(_spelled_out(item, setup) for item in value)
    if isinstance(value, dict):
        return {key: _spelled_out(item, setup) for key, item in value.items()}
    if isinstance(value, Keywords):
        return Keywords(_spelled_out(value.given, setup))
    if isinstance(value, Recipe) and (value.given or not _stands_alone(value.label)):
        return Recipe(_expression(value, setup), value.code)
    return value


def _stands_alone(code: str) -> bool:
    try:
        nodes = list(ast.walk(ast.parse(code, mode="eval")))
    except SyntaxError:
        return False
    known = {*MODULES, *vars(builtins), *(node.arg for node in nodes if isinstance(node, ast.arg))}
    return all(node.id in known for node in nodes if isinstance(node, ast.Name))


def _expression(recipe: Recipe, setup: list[str]) -> str:
    """What the recipe's last line makes, with its ingredients written in. The lines before that join `setup`."""
    given = {name: as_code(item) for name, item in _spelled_out(recipe.given, setup).items()}

    class Filling(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return ast.parse(given[node.id], mode="eval").body if node.id in given else node

    *before, last = Filling().visit(ast.parse(recipe.code)).body
    made = ast.unparse(last.value)
    # A star would bring in names that the student may be using, so only the one that is called is imported.
    setup += [ast.unparse(line).replace("import *", f"import {made.partition('(')[0]}") for line in before]
    return made


def _labels(function: Any, count: int) -> list[str]:
    """`name=` for each argument, in the student's own names, if their function takes them so."""
    with suppress(TypeError, ValueError):
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())[:count]
        if [each.kind for each in parameters] == [inspect.Parameter.POSITIONAL_OR_KEYWORD] * count:
            return [f"{each.name}=" for each in parameters]
    return [""] * count


class _Page(io.StringIO):
    """Keeps the start of what is printed, however much follows."""

    def write(self, text: str) -> int:
        super().write(text[: _MOST_PRINTED + 1 - self.tell()])
        return len(text)


def printed_by(function: Callable[..., Any], arguments: Sequence[Any]) -> str:
    """What one call prints, up to its end or its crash."""
    page = _Page()
    with redirect_stdout(page), redirect_stderr(page), warnings.catch_warnings(), suppress(Exception, SystemExit):
        warnings.simplefilter("ignore")
        plain(call_with(function, fresh(list(arguments))))  # a generator prints only as it is read
    text = page.getvalue()
    return text.rstrip() if len(text) <= _MOST_PRINTED else f"{text[:_MOST_PRINTED]}\n… and more"
