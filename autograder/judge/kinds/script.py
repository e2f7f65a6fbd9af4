"""A class, tried by short scripts."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autograder.judge.errors import UnfitError
from autograder.judge.kinds.function import FunctionPart
from autograder.judge.part import Function, Look
from autograder.student.kinds.script import RunScript, ScriptSpec, StepByStep


class ScriptPart(FunctionPart):
    """It takes the place of the reference class in the exercise file, so it can be called and subclassed."""

    spec_class = ScriptSpec
    look = Look()
    readable = 300  # characters

    def __init__(self, spec: ScriptSpec, reference: Function) -> None:
        spec.trial = replace(spec.trial, probe=RunScript(spec.name, spec.trial.raises))
        spec.compare = StepByStep(spec.compare) if spec.compare else StepByStep()
        super().__init__(spec, reference)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.reference(*arguments, **keywords)

    def __mro_entries__(self, bases: Any) -> tuple[Any, ...]:
        return (self.reference,)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self.reference)  # type: ignore[arg-type]

    def arguments_of(self, given: Any) -> list[Any]:
        example = f'"x = {self.spec.name}(); x.method()"'
        if not isinstance(given, str):
            raise UnfitError(f"A case of a class is a script in quotes, such as {example}, not {repr(given)[:100]}.")
        try:
            return [ast.unparse(ast.parse(textwrap.dedent(given).strip()))]
        except SyntaxError as error:
            raise UnfitError(f"This script is not Python ({error.msg}): {given[:100]}") from None

    def canonical(self, value: Any, arguments: Sequence[Any]) -> Any:
        return [super(ScriptPart, self).canonical(each, []) for each in value] if isinstance(value, list) else value
