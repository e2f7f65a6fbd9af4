"""A class: each case is a short script that builds objects, calls their methods and reads their attributes."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..compare import Tolerance
from ..comparers import Comparer
from ..conforming import MismatchError
from ..spec import Case
from ..trials import expected_name
from ..values import plain
from ..values.building import RECIPE_FILE
from ..values.types import Raised
from .function import FunctionSpec


@dataclass(frozen=True)
class RunScript:
    """The probe. It gives a value for each statement: None unless that is an expression."""

    name: str
    raises: list[str] = field(default_factory=list)

    def __call__(self, answer: Any, script: str) -> list[Any]:
        namespace = {"__name__": "script", "np": np, self.name: answer}
        return [self._run(statement, namespace) for statement in ast.parse(script).body]

    def _run(self, statement: ast.stmt, namespace: dict[str, Any]) -> Any:
        try:
            if not isinstance(statement, ast.Expr):
                return exec(compile(ast.Module([statement], []), RECIPE_FILE, "exec"), namespace)
            value = eval(compile(ast.Expression(statement.value), RECIPE_FILE, "eval"), namespace)
        except Exception as error:
            if name := expected_name(error, self.raises):
                return Raised(name)
            raise
        own = namespace[self.name]
        return None if isinstance(own, type) and isinstance(value, own) else plain(value)


@dataclass(frozen=True)
class StepByStep(Comparer):
    """Where the reference gives None or itself, a statement is there for its effect, and must only not raise."""

    each: Comparer = field(default_factory=Comparer)
    advice = (
        "Run these lines, and print the attributes after each. If they work alone, look for something that all "
        "your objects share, such as a list made outside `__init__`."
    )

    def mismatch(
        self, got: Any, want: Any, tolerance: Tolerance, arguments: Sequence[Any] = ()
    ) -> MismatchError | None:
        if not (isinstance(got, list) and isinstance(want, list) and len(got) == len(want)):
            return MismatchError("type", got, want)
        for step, (theirs, wanted) in enumerate(zip(got, want, strict=True)):
            raised = isinstance(theirs, Raised) or isinstance(wanted, Raised)
            comparer = Comparer() if raised else self.each
            if (raised or wanted is not None) and (wrong := comparer.mismatch(theirs, wanted, tolerance)):
                return wrong.inside(got, want, ("index", step))
        return None

    def unfit(self, want: Any) -> str:
        checked = any(value is not None for value in want)
        return "" if checked else "no line of the script gives a value; write `x.total()`, without `print`"


@dataclass
class ScriptSpec(FunctionSpec):
    kind = "script"
    noun = "a class"

    def call_text(self, case: Case, wrong: MismatchError | None = None) -> str:
        """The script as far as its first wrong value."""
        statements = ast.parse(case.arguments[0]).body
        last = wrong.path[0][1] if wrong and wrong.path else len(statements)
        return "\n".join(map(ast.unparse, statements[: last + 1]))

    def pasteable(self, case: Case, wrong: MismatchError | None, namespace: dict[str, Any]) -> str:
        return self.call_text(case, wrong)

    def focus(self, case: Case, wrong: MismatchError) -> tuple[str, MismatchError]:
        if not wrong.path:
            return "The script's result", wrong
        step = wrong.path[0][1]
        return f"The last line, `{ast.unparse(ast.parse(case.arguments[0]).body[step])[:80]}`,", wrong.at(step)


SPEC = ScriptSpec
