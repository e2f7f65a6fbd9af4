"""One self-contained notebook, to hand out where a folder cannot go: an LMS, Colab or a laptop."""

import os
from pathlib import Path

import nbformat

from autograder.course.assignment import Assignment, SourceNotebook, load_assignment
from autograder.course.course import Course
from autograder.course.errors import CourseError, did_you_mean
from autograder.course.files import write_whole
from autograder.course.kit import kit_files
from autograder.course.packing import unpacking_cell, with_pictures
from autograder.course.released import released_notebook
from autograder.grading.job import Job
from autograder.verify.release import leaks

LIMIT_MB = 20  # browsers and Colab struggle to open and save a larger notebook
_MOST_UNPACKED_MB = 200  # no use compressing more than this


def pack(course: Course, name: str, out: Path, notebook: str | None = None) -> int:
    """Write the notebook, and return its size in bytes. `notebook` chooses among an assignment's several."""
    assignment = load_assignment(course, course.require(name))
    _check_destination(course, out)
    source = _choose(assignment, notebook)
    if assignment.editable:
        raise CourseError(
            f"Students of {assignment.name} hand in {', '.join(assignment.editable)} too, and a packed notebook comes"
            " back alone. Hand out the release folder, or move that work into the notebook."
        )
    _check_size(assignment, sum(map(len, assignment.files.values())), _MOST_UNPACKED_MB)
    if faults := list(leaks(course, Job.of(course, assignment), on_disk=False)):
        raise CourseError("\n  ".join(["Nothing was packed, because students would see too much:", *faults]))

    packed = released_notebook(source)
    # The instructor's own kernel may have a name that nobody else's machine knows.
    packed.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    for cell in packed.cells:
        if cell.cell_type == "markdown":
            cell.source = with_pictures(cell.source, assignment.files)
    if files := assignment.files | kit_files(course, assignment):
        folder = course.path("source", assignment.name)
        packed.cells.insert(0, unpacking_cell(files, [each for each in files if os.access(folder / each, os.X_OK)]))
    content = nbformat.writes(packed).encode()
    _check_size(assignment, len(content), min(LIMIT_MB, course.settings.submission_mb))
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, content)
    return len(content)


def _check_destination(course: Course, out: Path) -> None:
    if out.suffix != ".ipynb" or out.is_dir():
        raise CourseError(f"{out} must be the name of a file that ends in .ipynb.")
    for step in ("source", "release", "submitted"):
        folder = course.root / getattr(course.directory, f"{step}_directory")
        if folder.resolve() != course.root.resolve() and out.resolve().is_relative_to(folder.resolve()):
            raise CourseError(
                f"{out} is in {folder}, where it would be taken for the course's own. Write it elsewhere."
            )


def _choose(assignment: Assignment, wanted: str | None) -> SourceNotebook:
    known = {each.name: each for each in assignment.notebooks}
    if wanted is None and len(known) == 1:
        return assignment.notebooks[0]
    if wanted is None:
        raise CourseError(f"{assignment.name} has the notebooks {', '.join(known)}. Pack each with --notebook NAME.")
    if (name := wanted.removesuffix(".ipynb")) not in known:
        raise CourseError(f"{assignment.name} has no notebook {name!r}.{did_you_mean(name, known)}")
    return known[name]


def _check_size(assignment: Assignment, size: int, limit_mb: float) -> None:
    if size > limit_mb * 2**20:
        largest = max(assignment.files, key=lambda name: len(assignment.files[name]), default="the notebook itself")
        raise CourseError(
            f"{assignment.name} comes to {size / 2**20:,.0f} MB, and the limit for packing is {limit_mb:g} MB."
            f" The largest file is {largest}."
        )
