"""Names that Python cannot find, or that hide others."""

import ast
import collections
import functools
import itertools
import math
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from ..lines import BUILT_IN, Block, Code, apply
from .rules import slip

_ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot"}
_MODULES = ("math", "numpy", "random", "re", "collections", "itertools", "functools", "statistics", "string", "scipy")
_METHODS = sorted({name for kind in (list, str, dict, set) for name in dir(kind) if not name.startswith("_")})


@slip(
    "missing-import",
    "Importing what a function uses",
    "It uses a name from a library, and nothing imports that name.",
    "Import it in this cell, or write the library's name before it, as in `math.sqrt`.",
)
def imported(code: Code, name: str) -> Iterator[Block]:
    lines = [f"import {_ALIASES[name]} as {name}"] if name in _ALIASES else [f"import {name}"] * (name in _MODULES)
    homes = [module.__name__ for module in (math, collections, itertools, functools) if hasattr(module, name)]
    lines += [f"from {home} import {name}" for home in homes + ["numpy"] * ("math" in homes)]
    if isinstance(code.tree, ast.FunctionDef):
        yield from (apply(code.lines, [code.before(code.tree.body[0], line)]) for line in lines)


@slip(
    "misspelt-name",
    "Spelling a name the same way each time",
    "A name is misspelt. To Python, a different letter or capital makes a different name.",
    "Compare each name on that line with the place where it gets its value.",
)
def respelt(code: Code, undefined: list[str], known: Collection[str]) -> Iterator[Block]:
    if undefined:
        meant = [*code.variables, "True", "False", "None", *sorted(BUILT_IN), *(n for n in known if n[:1] != "_")]
        for name in undefined:
            alike = [other for other in meant if other.lower() == name.lower()]
            yield from (code.rename({name: other}) for other in alike + get_close_matches(name, meant, 2, 0.7))
    uses = collections.Counter(node.id for node in code.names)
    # Assigning to a misspelt name makes a second variable.
    for name in sorted(code.variables[len(code.parameters) :], key=uses.__getitem__):
        others = [other for other in code.variables if other != name and len(name) > 3]
        yield from (code.rename({name: other}) for other in get_close_matches(name, others, 1, 0.88))
    for node in code.nodes:
        if isinstance(node, ast.Attribute) and node.attr not in _METHODS:
            for method in get_close_matches(node.attr, _METHODS, 1, 0.85):
                yield code.replace(node, f"({code.text(node.value)}).{method}")


@slip(
    "hidden-function",
    "A variable can hide a built-in function",
    "A variable has the name of a built-in function, such as `sum` or `list`, which can then no longer be called.",
    "Give the variable another name.",
    ast.Call,
)
def _unhidden(code: Code, node: ast.Call) -> Iterator[Block]:
    if (name := code.text(node.func)) in BUILT_IN and name in code.variables:
        uses = [each for each in code.nodes if name in (getattr(each, "id", None), getattr(each, "arg", None))]
        yield code.replace_all({n: f"{name}_" for n in uses if getattr(code.parent[n], "func", None) is not n})
