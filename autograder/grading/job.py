"""Everything needed to grade an assignment's submissions, as data that can be sent to another machine."""

import hashlib
import secrets
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.course.code import draws_figures, imported_modules, preloadable
from autograder.course.course import Course
from autograder.grading.opening import Common
from autograder.grading.shared import Shared
from autograder.judge.part import Part
from autograder.sandbox.kernels import find
from autograder.sandbox.wire import Policy
from autograder.student.values.types import Recipe

_PACKAGE = Path(__file__).parents[1]


@cache
def engine_digest() -> str:
    """Changes with any of this package's code, so that the first run after an upgrade regrades."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py")))).hexdigest()


@dataclass
class Job:
    assignment: Assignment
    policy: Policy
    cell_seconds: float
    function_seconds: float
    ignored_stderr: str
    kit_data: dict[str, bytes] = field(default_factory=dict)
    name: str = field(default_factory=secrets.token_hex, init=False)
    shared: Shared = field(default_factory=Shared, init=False)

    @classmethod
    def of(cls, course: Course, assignment: Assignment, confined: bool = True) -> Self:
        return cls(
            assignment,
            replace(course.policy(confined), kernel=course.kernel_name),
            course.cell_seconds,
            min(course.settings.function_seconds, course.cell_seconds),
            course.ignored_stderr,
        )

    def part(self, name: str) -> Part:
        return self.assignment.catalogue.parts[name]

    def policy_for(self, notebook: SourceNotebook) -> Policy:
        """As under nbgrader, a kernel that the course's configuration names comes before the notebook's own."""
        own = notebook.metadata.get("kernelspec", {}).get("name", "")
        return replace(self.policy, kernel=self.policy.kernel or own)

    @cached_property
    def kernels(self) -> list[str]:
        return sorted({self.policy_for(notebook).kernel for notebook in self.assignment.notebooks})

    def prepare_cases(self) -> None:
        """Work out the expected values now, so that a fault in an exercise stops the run before it scores anyone."""
        for part in map(self.part, self.assignment.scored):
            part.batches(secret=True)

    @cached_property
    def modules(self) -> list[str]:
        """What the instructor's code imports, other than its own helper modules and our secrets."""
        cells = [slot.model for slot in self.assignment.slots if slot.kind == "code"]
        probes = (self.part(name).spec.trial.probe for name in self.assignment.scored)
        cells += [probe.code for probe in probes if isinstance(probe, Recipe)]
        code = "\n".join([*cells, *self.assignment.helper_sources])
        local = {name.split("/")[0].removesuffix(".py") for name in self.assignment.files}
        return preloadable(imported_modules(code), local, draws_figures(code))

    @cached_property
    def exercise_texts(self) -> list[str]:
        """The course's own files that declare what is scored. The built-in ones are a part of this package."""
        return self.assignment.catalogue.own_texts(self.assignment.scored)

    @property
    def common(self) -> Common:
        helpers = "\n".join(self.assignment.helper_sources)
        return Common(self.name, self.assignment.given | self.kit_data, helpers, self.cell_seconds)

    def digest(self) -> str:
        """Of what is a reason to grade again, though it leaves the recorded scores standing."""
        limits = (self.policy.limits, self.cell_seconds, self.function_seconds)
        kernels = [(name, not find(name).notice) for name in self.kernels]  # a cluster's workers need them too
        everything = (
            engine_digest(),
            self.assignment.digest(),
            limits,
            kernels,
            self.ignored_stderr,
        )
        return hashlib.sha256(repr(everything).encode()).hexdigest()
