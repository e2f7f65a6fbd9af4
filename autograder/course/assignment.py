"""The instructor's side of an assignment, as plain data: each cell as written, as released and as tested."""

import json
from contextlib import chdir
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, ClearSolutions, InstantiateTests, SaveCells
from traitlets.utils.importstring import import_item

from autograder.course.course import Course
from autograder.course.errors import CourseError, did_you_mean
from autograder.course.files import contents_of, digest_of, list_files, value_digest
from autograder.course.kit_data import checked_names
from autograder.course.slots import Slot, link, name_exercises
from autograder.judge.catalogue import Catalogue, own_files
from autograder.judge.errors import ExerciseError

_COPIED_BYTES, _DISK_BLOCK = 100_000, 4096
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
_sound_tags: set[str] = set()  # a digest for each notebook whose nbgrader metadata has passed its check


@dataclass
class SourceNotebook:
    name: str
    metadata: dict[str, Any]
    slots: list[Slot]

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"


@dataclass
class Assignment:
    name: str
    notebooks: list[SourceNotebook]
    files: dict[str, bytes]  # data files and helper modules
    editable: list[str]  # those of them that students hand in
    catalogue: Catalogue  # the answers that its cells score or check

    @property
    def slots(self) -> list[Slot]:
        return [slot for notebook in self.notebooks for slot in notebook.slots]

    @property
    def scored(self) -> list[str]:
        return [slot.scored for slot in self.slots if slot.scored]

    @property
    def given(self) -> dict[str, bytes]:
        """The files that replace a student's own copies."""
        return {name: content for name, content in self.files.items() if name not in self.editable}

    @cached_property
    def for_markers(self) -> dict[str, bytes]:
        """Those that go beside each autograded notebook: the pictures that it shows, and what costs little to copy."""
        prose = unquote("\n".join(slot.model for slot in self.slots if slot.kind == "markdown"))
        smallest_first = sorted(self.given.items(), key=lambda file: len(file[1]))
        totals = accumulate(max(len(content), _DISK_BLOCK) for _, content in smallest_first)
        return {
            name: content
            for (name, content), total in zip(smallest_first, totals, strict=True)
            if total <= _COPIED_BYTES or (name.lower().endswith(_PICTURES) and name in prose)
        }

    @property
    def helper_sources(self) -> list[str]:
        return [text.decode(errors="replace") for name, text in self.files.items() if name.endswith(".py")]

    def tests_digest(self) -> str:
        """Of what scores come from: the code, the points and the files. It must not change with this package.

        AUTOTEST lines count as written, since the tests that they expand to may differ each time.
        """
        cells = [
            (each.name, slot.grade_id, slot.points, (slot.recipe or slot.exact_model) if slot.kind == "code" else "")
            for each in self.notebooks
            for slot in each.slots
            if slot.kind == "code" or slot.graded
        ]
        return digest_of(self.files | {"": json.dumps([cells, self.editable]).encode()})

    def digest(self) -> str:
        """Also of what only shows in the autograded notebooks and the feedback, such as the prose."""
        cells = [(s.kind, s.title, s.recipe or (s.metadata, s.model, s.source), s.attachments) for s in self.slots]
        return digest_of({self.tests_digest(): json.dumps(cells).encode()})


def load_assignment(course: Course, assignment: str, unreleased: bool = False) -> Assignment:
    """`unreleased` takes every notebook in the source, as the next release will."""
    folder = course.path("source", assignment)
    listed = course.source_notebooks(assignment) if unreleased else course.notebooks(assignment)
    notebooks = [_source_notebook(course, assignment, name) for name in listed]
    names = [name for name in list_files(folder, course.directory.ignore) if not name.endswith(".ipynb")]
    files = contents_of(folder, names)
    catalogue = _catalogue(course, assignment, notebooks, files)
    for notebook in notebooks:
        name_exercises(catalogue, notebook.slots)
    return Assignment(assignment, notebooks, files, course.editable_files(assignment), catalogue)


def _catalogue(course: Course, assignment: str, notebooks: list[SourceNotebook], files: dict[str, bytes]) -> Catalogue:
    slots = [(notebook, slot) for notebook in notebooks for slot in notebook.slots]
    wanted = [name for _, slot in slots for name in (slot.scored, *checked_names(slot.released)) if name]
    own = own_files(course.root) if wanted else {}
    try:
        catalogue = Catalogue.of_assignment(own, assignment, course.assignments(), wanted, files)
    except ExerciseError as error:
        raise CourseError(str(error)) from error
    for notebook, slot in slots:
        if slot.scored and slot.scored not in catalogue.parts:
            names, faults = Catalogue(own, files).everything()
            broken = f" This file may, but it cannot be run: {faults[0]}" if faults else ""
            raise CourseError(
                f"{course.path('source', assignment) / notebook.file}: cell {slot.grade_id} scores "
                f"{slot.scored!r}, which no exercise declares.{did_you_mean(slot.scored, names)}{broken}"
            )
    return catalogue


def _source_notebook(course: Course, assignment: str, name: str) -> SourceNotebook:
    path = course.path("source", assignment) / f"{name}.ipynb"
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        slots = _slots(course, notebook, {"metadata": {"path": str(path.parent), "name": name}})
        link(slots)
    except Exception as error:  # nbgrader's preprocessors raise plain Exception
        raise CourseError(f"{path}: {error}") from error
    return SourceNotebook(name, json.loads(json.dumps(notebook.metadata)), slots)


def _slots(course: Course, notebook: Any, resources: dict[str, Any]) -> list[Slot]:
    """Run nbgrader's own release pipeline, and look at the cells before, during and after it."""
    parent = GenerateAssignment(course.directory, config=course.config, log=course.log)
    models: dict[int, str] = {}
    recipes: dict[int, str] = {}
    tested: list[tuple[Any, str, str]] = []
    pictures = {id(cell): json.dumps(cell.get("attachments")) for cell in notebook.cells}
    for listed in parent.preprocessors:
        stage = import_item(listed) if isinstance(listed, str) else listed
        stage = stage(parent=parent) if isinstance(stage, type) else stage
        if isinstance(stage, InstantiateTests):
            recipes = _recipes(stage, notebook, [Path(resources["metadata"]["path"]), course.root])
        if isinstance(stage, ClearSolutions):
            models = {id(cell): cell.source for cell in notebook.cells}
        if isinstance(stage, SaveCells):
            tested = [(cell, cell.source, json.dumps(cell.metadata)) for cell in notebook.cells]
            continue
        if type(stage) is CheckCellMetadata and stage.enabled:
            if not tested:  # the check that follows SaveCells concerns only the release
                _check_tags(stage, notebook)
            continue
        with chdir(course.root):
            notebook, resources = stage(notebook, resources)
    if not tested and notebook.cells:
        raise ValueError("GenerateAssignment.preprocessors has no SaveCells")
    released = {id(cell): cell.source for cell in notebook.cells}
    return [
        Slot(
            cell.cell_type,
            _role(cell),
            cell.get("id"),
            json.loads(metadata),
            models.get(id(cell), source),
            source,
            released.get(id(cell), ""),
            json.loads(pictures.get(id(cell), "null")),
            recipes.get(id(cell), ""),
        )
        for cell, source, metadata in tested
    ]


def _check_tags(stage: Any, notebook: Any) -> None:
    """Not twice for the same tags, since it takes most of the time that a server needs to load an assignment."""
    tags = value_digest([(cell.cell_type, cell.metadata.get("nbgrader")) for cell in notebook.cells])
    if tags not in _sound_tags:
        stage(notebook, {})
        _sound_tags.add(tags)


def _recipes(stage: Any, notebook: Any, folders: list[Path]) -> dict[int, str]:
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and stage.autotest_delimiter in cell.source]
    paths = [path for folder in folders if cells and (path := folder / stage.autotest_filename).is_file()]
    return {id(cell): cell.source + "".join(path.read_text(errors="replace") for path in paths[:1]) for cell in cells}


def _role(cell: Any) -> str:
    if utils.is_solution(cell):
        return "answer"
    if utils.is_grade(cell) and cell.cell_type == "code":
        return "test"
    return "given" if utils.is_locked(cell) or utils.is_task(cell) else "free"
