"""The draw stage: the figures that a run sent undrawn get their pictures. Equal figures are drawn once for the class.

A picture that is shared is drawn in a fork of its own, which is given nothing else. It therefore depends on its parcel
alone, and no student can choose what a classmate's figure looks like.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace as replace_field
from typing import TypeVar

from msgspec import msgpack
from msgspec.structs import replace

from autograder.course.errors import HeldError
from autograder.grading.job import Job
from autograder.grading.running import Run, Step, StepResult, Workspace
from autograder.sandbox.fork import StoppedError
from autograder.sandbox.outputs import MOST_DISPLAYED
from autograder.sandbox.pool import Ending
from autograder.sandbox.wire import (
    MOST_PARCELS,
    STUDENT_LABEL,
    Display,
    Draw,
    Output,
    RunCell,
    RunTest,
    Stream,
    Undrawn,
)

Key = TypeVar("Key")
T = TypeVar("T")
Pictures = dict[bytes, list[Output]]  # by parcel

_LARGEST_KEPT = 500_000  # bytes in a picture that is kept for classmates
_MANY_VARIANTS = 8  # of one figure. The usual slips give fewer


class UndrawableError(Exception):
    """A figure fails, or passes a limit, when it is drawn apart from its notebook."""


def sending_figures(attempt: Callable[[bool], T]) -> T:
    """If any cannot be drawn apart, start again without sending them, so that the cell fails as it would in Jupyter."""
    try:
        return attempt(True)
    except UndrawableError:
        return attempt(False)


def draw_one_offs(job: Job, run: Run, results: Iterable[StepResult]) -> Pictures:
    """At the end of a hidden run, for markers only: the figures of cells of the instructor's that differ for everyone.

    A figure that no classmate will have is cheaper to draw in the fork that is there than in a new one.
    """
    one_offs = []
    for result in results:
        request = result.request
        if isinstance(request, RunCell | RunTest) and not request.label.startswith(STUDENT_LABEL):
            for place, figure in enumerate(_undrawn(result)):
                known, mark = job.shared.variants.get((request.source, place), set), hash(figure.parcel)
                one_offs += [figure] * (len(known) >= _MANY_VARIANTS and mark not in known)
                known.add(mark)
    return _draw_in(job, run, one_offs)


def _draw_in(job: Job, run: Run, figures: Sequence[Undrawn]) -> Pictures:
    steps = {each.parcel: Step(Draw(each.parcel), job.cell_seconds) for each in figures[:MOST_PARCELS]}
    try:
        drawn = run.perform(steps)
    except HeldError:  # whether a figure is drawn here depends on classmates, so it must cost nothing
        return {}
    return {parcel: each.reply.outputs for parcel, each in drawn.items() if each.reply and not each.failure}


class Painter:
    """For one student's notebook."""

    def __init__(self, job: Job, workspace: Workspace, for_markers: Pictures) -> None:
        self._job, self._workspace = job, workspace
        # The student's own runs drew these, so they are for no classmate.
        self._for_markers = for_markers
        self._for_student: Pictures = {}

    def draw_new_work(self, run: Run, results: Iterable[StepResult]) -> None:
        """At the end of an open run: the figures of cells that no classmate has written."""
        drawing = (result for result in results if _undrawn(result))
        new = (
            result for result in drawing if self._job.shared.cells_drawn.is_new(getattr(result.request, "source", ""))
        )
        self._for_student |= _draw_in(self._job, run, [figure for result in new for figure in _undrawn(result)])

    def with_pictures(self, results: Mapping[Key, StepResult], for_student: bool) -> dict[Key, StepResult]:
        if sum(len(_undrawn(result)) for result in results.values()) > MOST_PARCELS:
            raise UndrawableError
        return {key: self._finished(result, for_student) for key, result in results.items()}

    def _finished(self, result: StepResult, for_student: bool) -> StepResult:
        if not (result.reply and _undrawn(result)):
            return result
        outputs: list[Output] = []
        deadline = time.monotonic() + self._job.cell_seconds
        for output in result.reply.outputs:
            outputs += self._drawn(output, for_student) if isinstance(output, Undrawn) else [output]
            if isinstance(output, Undrawn) and (time.monotonic() > deadline or _size(outputs) > MOST_DISPLAYED):
                raise UndrawableError
        return replace_field(result, reply=replace(result.reply, outputs=outputs))

    def _drawn(self, undrawn: Undrawn, for_student: bool) -> list[Output]:
        """Any warnings, and then the picture."""
        own = self._for_student.get(undrawn.parcel) or (None if for_student else self._for_markers.get(undrawn.parcel))
        match own or self._for_the_class(undrawn.parcel, for_student):
            case [*said, Display(data)] if all(isinstance(each, Stream) for each in said):
                return [*said, replace(undrawn.display, data=undrawn.display.data | data)]
        raise UndrawableError

    def _for_the_class(self, parcel: bytes, for_student: bool) -> list[Output]:
        place, pictures = self._workspace, self._job.shared.pictures
        figure = place.policy.kernel, frozenset(place.modules), hashlib.sha256(parcel).digest()
        # A parcel can run code, and so show when it was drawn. What a hidden run had drawn is never shown to a student.
        key = figure, for_student or (figure, True) in pictures
        outputs = pictures.get(key, lambda: self._draw(parcel))
        if _size(outputs) > _LARGEST_KEPT:
            pictures.forget(key)
        return outputs

    def _draw(self, parcel: bytes) -> list[Output]:
        place = self._workspace
        with place.sandbox.fork(place.policy, {}, Ending(), place.modules) as fork:
            try:
                return fork.ask(Draw(parcel), self._job.cell_seconds).outputs
            except StoppedError:
                return []


def _undrawn(result: StepResult) -> list[Undrawn]:
    return [each for each in result.reply.outputs if isinstance(each, Undrawn)] if result.reply else []


def _size(outputs: list[Output]) -> int:
    return len(msgpack.encode(outputs))
