"""One case as a student can repeat it: the call as code to paste, and what the call prints."""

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
from .values.types import Keywords

_MOST_PRINTED = 4000


def pasteable_call(name: str, arguments: Sequence[Any], namespace: dict[str, Any]) -> str:
    """Code that makes exactly this call in the notebook, with any import that the notebook lacks."""
    labels = _labels(namespace[name], len(arguments))
    given = ", ".join(
        as_code(argument) if isinstance(argument, Keywords) else label + as_code(argument)
        for label, argument in zip(labels, arguments, strict=True)
    )
    imports = (
        f"import {module}\n" if module == alias else f"import {module} as {alias}\n"
        for alias, module in MODULES.items()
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
