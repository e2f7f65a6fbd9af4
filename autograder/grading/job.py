"""Everything needed to grade an assignment's submissions, as data that can be sent to another machine."""

import hashlib
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from autograder.exercises.catalogue import Catalogue
from autograder.grading.blueprint import Blueprint
from autograder.grading.code import imported_modules, preloadable
from autograder.grading.course import Course
from autograder.judge.exercise import Part
from autograder.sandbox.wire import Policy

_PACKAGE = Path(__file__).parents[1]


@cache
def engine_digest() -> str:
    """Changes with the code that scores, so that an upgrade regrades."""
    paths = (
        path
        for folder in ("exercises", "grading", "judge", "sandbox", "student")
        for path in (_PACKAGE / folder).glob("*.py")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()


@dataclass
class Job:
    blueprint: Blueprint
    own_exercises: dict[str, str]
    policy: Policy
    cell_seconds: float
    function_seconds: float
    ignored_stderr: str
    show_model_answers: bool  # safe only where our page replaces nbgrader's feedback
    kit_data: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, course: Course, blueprint: Blueprint, confined: bool = True) -> Self:
        return cls(
            blueprint,
            course.own_exercises,
            course.policy(confined),
            course.cell_seconds,
            min(course.settings.function_seconds, course.cell_seconds),
            course.ignored_stderr,
            show_model_answers="autograder." in str(course.config.GenerateFeedback.get("exporter_class", "")),
        )

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.own_exercises)

    def part(self, name: str) -> Part:
        return self.catalogue.parts[name]

    def prepare_cases(self) -> None:
        """Work out the expected values now, so that a fault in an exercise stops the run before it scores anyone."""
        for part in map(self.part, self.blueprint.scored):
            _ = part.hidden

    @cached_property
    def modules(self) -> list[str]:
        """What the instructor's code imports, other than its own helper modules and our secrets."""
        code = [slot.model for slot in self.blueprint.slots if slot.kind == "code"]
        code += self.blueprint.helper_sources
        local = {name.split("/")[0].removesuffix(".py") for name in self.blueprint.files}
        return preloadable(imported_modules("\n".join(code)), local)

    def digest(self) -> str:
        parts = [self.catalogue.digest(name) for name in self.blueprint.scored]
        limits = (self.policy.limits, self.policy.readable, self.cell_seconds, self.function_seconds)
        everything = (
            engine_digest(),
            self.blueprint.digest(),
            parts,
            limits,
            self.ignored_stderr,
            self.show_model_answers,
        )
        return hashlib.sha256(repr(everything).encode()).hexdigest()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "catalogue"}
