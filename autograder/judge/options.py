"""Read an author's options, and say what is wrong with them."""

import inspect
import pydoc
from collections.abc import Sequence
from typing import Any

from autograder.judge.errors import UnfitError
from autograder.judge.function_source import library_name
from autograder.student.comparers import Comparer
from autograder.student.own_comparers import EachResult, Own
from autograder.student.restrictions import LOOPS

_USUAL_NAMES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sm": "statsmodels.api"}


def listed(given: Any) -> list[Any]:
    """One thing, or several."""
    return list(given) if isinstance(given, list | tuple | set) else [given]


def comparer_of(given: Any) -> Comparer | None:
    if given is None or isinstance(given, Comparer):
        return given
    if isinstance(given, type) and issubclass(given, Comparer):
        return given()
    if isinstance(given, list | tuple):
        return EachResult([comparer_of(each) or Comparer() for each in given])
    if not callable(given) or type(given).__module__.startswith("autograder.student") or not _takes(given, 2):
        raise UnfitError("`compare=` takes a ready-made comparer, or a function of (got, expected).")
    return Own(given)


def probe_of(given: Any) -> Any:
    if isinstance(given, Comparer) or (isinstance(given, type) and issubclass(given, Comparer)):
        raise UnfitError("That is a comparer, so pass it as `compare=`.")
    if given is not None and (not callable(given) or isinstance(given, type) or not _takes(given, 1)):
        raise UnfitError("`probe=` takes a function of the answer and a case's arguments, or `predictions(rows)`.")
    return given


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind_partial(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # a built-in function may have no signature
        pass
    return True


def exception_names(given: Any) -> list[str]:
    if not all(isinstance(each, type) and issubclass(each, Exception) for each in listed(given)):
        raise UnfitError("`raises=` takes exception classes, as in `raises=ValueError`.")
    return [each.__name__ for each in listed(given)]


def restrictions(given: Sequence[Any]) -> list[str]:
    """Each by its full name."""
    return [_restriction(each) for each in listed(given)]


def _restriction(given: Any) -> str:
    thing = given
    if isinstance(given, str):
        if given == LOOPS or (given.startswith(".") and given[1:].isidentifier()):
            return given
        first, dot, rest = given.partition(".")
        name = f"{_USUAL_NAMES.get(first, first)}{dot}{rest}"
        thing, owner = pydoc.locate(name), name.rpartition(".")[0]
        if inspect.ismodule(thing) or (thing is not None and owner and inspect.ismodule(pydoc.locate(owner))):
            return name
    if thing is None or not (found := library_name(thing)):
        raise UnfitError(f'`forbid=` takes "loops", an installed function or module, or ".method", and not {given!r}.')
    module, path = found
    return f".{path.rpartition('.')[2]}" if "." in path else ".".join(filter(None, (module, path)))
