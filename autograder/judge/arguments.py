"""An author's objects as plain values, to be rebuilt in the sandbox. What would not arrive unchanged is refused."""

import ast
import collections
import dataclasses
import functools
import random
import re
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from autograder.judge.errors import UnfitError
from autograder.judge.function_source import library_name, source_of
from autograder.student.values import Table, fresh, plain
from autograder.student.values.as_code import as_code
from autograder.student.values.types import Recipe, first_opaque
from autograder.student.wording import show

_CONTAINERS = (list, tuple, set, frozenset)


def as_array(value: Any, exact_from: int = 2**53) -> Any:
    """A sequence of numbers as an array, unless that would turn an integer this large into a float."""
    if not isinstance(value, list | tuple | range) or hasattr(value, "_fields"):
        return value
    try:
        array = np.array(value)
    except (ValueError, TypeError, OverflowError):  # such as rows of unequal length
        return value
    if array.dtype.kind == "f" and (np.abs(array) >= exact_from).any():
        return value if any(abs(number) >= exact_from for number in _integers(value)) else array
    return array if array.dtype.kind in "biuf" else value


def _integers(value: Any) -> Iterator[int]:
    if isinstance(value, int | np.integer):
        yield int(value)
    elif isinstance(value, Sequence | np.ndarray):
        for item in value:
            yield from _integers(item)


def as_annotated(value: Any, annotation: Any) -> Any:
    """A sequence as a parameter receives it: of the type that it is annotated with, or else as an array."""
    text = annotation.__name__ if type(annotation) is type else str(annotation)
    if not (found := re.match(r"(?:(?:typing\.)?Optional\[|None \| )?(?:typing\.)?(list|tuple|range)\b", text, re.I)):
        return value if re.search(r"\bDataFrame\b|\bSeries\b", text) else as_array(value)
    if not isinstance(value, list | tuple | range | np.ndarray) or found[1] == "range":
        return value
    items = value.tolist() if isinstance(value, np.ndarray) else value
    return tuple(items) if found[1].lower() == "tuple" else list(items)


def carried(value: Any) -> Any:
    """The plain value from which `fresh` makes one like this."""
    if type(value) in _CONTAINERS:
        return type(value)(map(carried, value))
    if type(value) is dict:
        return {carried(key): carried(item) for key, item in value.items()}
    if isinstance(value, Recipe):
        return value
    if recipe := _generator(value) or _collection(value) or _code(value):
        return recipe
    if (pandas := sys.modules.get("pandas")) and isinstance(value, pandas.Index):
        table = carried(pandas.Series(0, value))
        return Recipe(f"{as_code(table)}.index", "made = table.index", {"table": table})
    result = plain(value)
    if isinstance(result, Table) and (lost := _types(value) - _types(fresh(result))):
        raise UnfitError(f"A column of type {min(lost)} cannot be sent to a student's code. Convert it with `astype`.")
    changed = isinstance(value, np.ndarray) and (type(value) is not np.ndarray or value.dtype.kind == "V")
    if changed or (opaque := first_opaque(result)):
        name = f"{type(value).__name__} of {value.dtype}" if changed else opaque and opaque.type_name
        raise UnfitError(
            f"An object of type {name} cannot be sent to a student's code. Pass the data that it is made from, "
            "and build it in a `probe=`."
        )
    if isinstance(value, Iterator):
        return Recipe(f"iter({show(result)})", "made = iter(items)", {"items": result})
    return result


def _types(table: Any) -> set[str]:
    return set(map(str, table.dtypes if table.ndim == 2 else [table.dtype]))


def _generator(value: Any) -> Recipe | None:
    """It travels as a seed, so that a student can make the same one. Drawing the seed moves it on for the next case."""
    if isinstance(value, np.random.Generator):
        seed = getattr(value.bit_generator.seed_seq, "entropy", None)
        unused = isinstance(seed, int) and repr(np.random.default_rng(seed).bit_generator.state)
        seed = seed if unused == repr(value.bit_generator.state) else value.integers(10**6)
        label = f"np.random.default_rng({seed})"
    elif isinstance(value, np.random.RandomState):
        label = f"np.random.RandomState({value.randint(10**6)})"
    elif isinstance(value, random.Random):
        label = f"random.Random({value.randrange(10**6)})"
    else:
        return None
    return Recipe(label, f"import random, numpy as np\nmade = {label}")


def _collection(value: Any) -> Recipe | None:
    """The standard library's containers, which as results are read as plain dictionaries and sequences."""
    name = type(value).__name__
    if isinstance(value, range):
        return Recipe(repr(value), f"made = {value!r}")
    if isinstance(value, bytearray):
        return Recipe(repr(value), "made = bytearray(items)", {"items": bytes(value)})
    given: dict[str, Any]
    if isinstance(value, tuple) and (fields := getattr(value, "_fields", None)):
        call, given = f"namedtuple({name!r}, {fields})(*items)", {"items": tuple(value)}
    elif isinstance(value, collections.defaultdict):
        call, given = "defaultdict(factory, items)", {"factory": value.default_factory, "items": dict(value)}
    elif type(value) in (collections.Counter, collections.OrderedDict):
        call, given = f"{name}(items)", {"items": dict(value)}
    elif isinstance(value, collections.deque):
        call, given = f"deque(items, {value.maxlen})", {"items": list(value)}
    else:
        return None
    given = carried(given)
    label = re.sub(r"\b(items|factory)\b(?!')", lambda word: show(given[word[0]], 17), call)
    return Recipe(label, f"from collections import *\nmade = {call}", given)


def _code(value: Any) -> Recipe | None:
    if isinstance(value, ModuleType):
        return _imported(value.__name__, "") if library_name(value) else None
    if not callable(value) and not _is_from_the_kit(value):
        return None
    if getattr(value, "is_secret", False):
        raise UnfitError(f"This would ship the reference {value.spec.name} to students. Use a copy that is no answer.")
    if found := library_name(value):
        return _imported(*found)
    if _is_from_the_kit(value):
        kind, fields = type(value), {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        code = f"from {kind.__module__} import {kind.__name__}\nmade = {kind.__name__}(**fields)"
        return Recipe(kind.__name__, code, {"fields": carried(fields)})
    if isinstance(value, functools.partial):
        given = carried({"function": value.func, "first": value.args, "named": value.keywords})
        parts = [show(given["function"]), *map(show, given["first"])]
        parts += [f"{name}={show(item)}" for name, item in given["named"].items()]
        code = "from functools import partial\nmade = partial(function, *first, **named)"
        return Recipe(f"partial({', '.join(parts)})", code, given)
    return _written(value)


def _is_from_the_kit(value: Any) -> bool:
    """A ready-made comparer or probe."""
    module = type(value).__module__
    return dataclasses.is_dataclass(value) and module.startswith("autograder.student.") and ".values" not in module


def _imported(module: str, path: str) -> Recipe:
    label = ".".join(filter(None, [{"builtins": "", "numpy": "np"}.get(module, module), path]))
    return Recipe(label, f"import {module} as module\nmade = module{'.' * bool(path)}{path}")


def _written(function: Any) -> Recipe | None:
    """The author's own function: its source, with whatever it uses from around it."""
    if not (found := source_of(function)):
        return None
    node, used = found
    try:
        given = {name: carried(item) for name, item in sorted(used.items())}
    except RecursionError:
        raise UnfitError("Functions that call one another in a circle cannot be sent to a student's code.") from None
    source = ast.unparse(node)
    code = f"made = {source}" if isinstance(node, ast.Lambda) else f"{source}\nmade = {node.name}"
    return Recipe(_label(node, given), code, given)


def _label(node: ast.Lambda | ast.FunctionDef, given: dict[str, Any]) -> str:
    """A short function as a lambda, with the numbers that it took from around it written in."""
    body = node.body if isinstance(node, ast.Lambda) else node.body[-1]
    if isinstance(node, ast.FunctionDef):
        if len(node.body) - bool(ast.get_docstring(node)) > 1 or not isinstance(body, ast.Return) or not body.value:
            return node.name
        body = body.value

    class Filler(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.AST:
            value = given.get(name.id, name) if name.id not in own else name
            return ast.parse(repr(value), mode="eval").body if isinstance(value, int | float | str) else name

    own = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    return ast.unparse(Filler().visit(ast.Lambda(node.args, body)))  # type: ignore[arg-type]
