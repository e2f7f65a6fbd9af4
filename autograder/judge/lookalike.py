"""Enough of a student's namespace to write a call as `check` does. It is read from their code, which never runs."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from inspect import Parameter, Signature
from types import SimpleNamespace
from typing import Any

from autograder.student.values.as_code import MODULES


def lookalike(name: str, sources: Sequence[str]) -> dict[str, Any]:
    """The modules that the notebook imports, and a function with the parameters that the student gave theirs."""
    code = "\n".join(sources)
    modules = {
        alias: SimpleNamespace(__name__=module)
        for alias, module in MODULES.items()
        if re.search(rf"(?m)^import {re.escape(module)}{f' as {alias}' * (alias != module)}[ \t]*(#|$)", code)
    }
    parameters = [Parameter(each, Parameter.POSITIONAL_OR_KEYWORD) for each in _parameters(name, code)]

    def function() -> None: ...

    vars(function)["__signature__"] = Signature(parameters)
    return {**modules, name: function}


def _parameters(name: str, code: str) -> list[str]:
    """Empty where it is not certain that it takes them by name."""
    headers = re.findall(rf"(?ms)^(@[^\n]*\n)?(def {re.escape(name)}\(.{{0,2000}}?\)[^\n()]*?:)", code)
    with suppress(SyntaxError, ValueError, RecursionError):
        match ast.parse(f"{headers[-1][1]} ...").body if headers and not headers[-1][0] else []:
            case [ast.FunctionDef(args=ast.arguments(posonlyargs=[], args=arguments))]:
                return list(dict.fromkeys(each.arg for each in arguments))
    return []
