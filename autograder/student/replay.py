"""One case as a student can repeat it: the call as code to paste, and what the call prints."""

import inspect
import io
import math
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

import numpy as np

from .calls import fresh
from .values import Array, Table, plain

_MODULES = {"np": "numpy", "pd": "pandas"}
_MOST_PRINTED = 4000
_WORTH_SHORTENING = 12


def pasteable_call(name: str, arguments: Sequence[Any], namespace: dict[str, Any]) -> str:
    """Code that makes exactly this call in the notebook, with any import that the notebook lacks."""
    labels = _labels(namespace[name], len(arguments))
    given = ", ".join(label + as_code(argument) for label, argument in zip(labels, arguments, strict=True))
    imports = (
        f"import {module} as {alias}\n"
        for alias, module in _MODULES.items()
        if re.search(rf"\b{alias}\.", given) and getattr(namespace.get(alias), "__name__", None) != module
    )
    return f"{''.join(imports)}{name}({given})"


def _labels(function: Any, count: int) -> list[str]:
    """`name=` for each argument, in the student's own names, if their function takes them so."""
    with suppress(TypeError, ValueError):
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())[:count]
        if [each.kind for each in parameters] == [inspect.Parameter.POSITIONAL_OR_KEYWORD] * count:
            return [f"{each.name}=" for each in parameters]
    return [""] * count


def as_code(value: Any) -> str:
    """An expression for a plain value as a function receives it, to the last digit."""
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Table):
        if value.columns is None:
            return f"pd.Series({as_code(value.data[0])}, index={as_code(value.index)})"
        columns = dict(zip(value.columns, value.data, strict=True))
        return f"pd.DataFrame({as_code(columns)}, index={as_code(value.index)})"
    return repr(value)


def _array(array: Array) -> str:
    if not array.size:
        return f"np.empty({array.shape}, dtype='{array.dtype}')"
    if array.ndim == 1 and len(array) > _WORTH_SHORTENING:
        for period in range(1, _WORTH_SHORTENING):
            if np.resize(array[:period], len(array)).tobytes() == array.tobytes():
                return f"np.resize({_array(array[:period])}, {len(array)})"
    natural = np.array(array.tolist()).dtype == array.dtype
    return f"np.array({as_code(array.tolist())}" + (")" if natural else f", dtype='{array.dtype}')")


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
        plain(function(*map(fresh, arguments)))  # a generator prints only as it is read
    text = page.getvalue()
    return text.rstrip() if len(text) <= _MOST_PRINTED else f"{text[:_MOST_PRINTED]}\n… and more"
