"""Enough of a student's namespace to write a call as `check` does. It is read from their code, which never runs."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from inspect import Parameter, Signature
from types import SimpleNamespace
from typing import Any, NamedTuple

from autograder.student.values.as_code import MODULES


class Naming(NamedTuple):
    aliases: tuple[str, ...] = ()  # of the usual modules that the notebook imports
    parameters: tuple[str, ...] = ()  # that the student gave their function


def naming_in(name: str, sources: Sequence[str]) -> Naming:
    code = "\n".join(sources)
    imports = "\n".join(line for line in code.split("\n") if line.startswith("import "))
    aliases = (
        alias
        for alias, module in MODULES.items()
        if re.search(rf"(?m)^import {re.escape(module)}{f' as {alias}' * (alias != module)}[ \t]*(#|$)", imports)
    )
    return Naming(tuple(aliases), tuple(_parameters(name, code)))


def lookalike(name: str, naming: Naming) -> dict[str, Any]:
    def function() -> None: ...

    parameters = [Parameter(each, Parameter.POSITIONAL_OR_KEYWORD) for each in naming.parameters]
    vars(function)["__signature__"] = Signature(parameters)
    return {**{alias: SimpleNamespace(__name__=MODULES[alias]) for alias in naming.aliases}, name: function}


def _parameters(name: str, code: str) -> list[str]:
    """Empty where it is not certain that it takes them by name."""
    headers = re.findall(rf"(?ms)^(@[^\n]*\n)?(def {re.escape(name)}\(.{{0,2000}}?\)[^\n()]*?:)", code)
    with suppress(SyntaxError, ValueError, RecursionError):
        match ast.parse(f"{headers[-1][1]} ...").body if headers and not headers[-1][0] else []:
            case [ast.FunctionDef(args=ast.arguments(posonlyargs=[], args=arguments))]:
                return list(dict.fromkeys(each.arg for each in arguments))
    return []
