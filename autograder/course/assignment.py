"""The instructor's side of an assignment, as plain data: each cell as written, as released and as tested."""

import json
import re
from contextlib import chdir
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, InstantiateTests, SaveCells
from traitlets.utils.importstring import import_item

from autograder.course import titles
from autograder.course.attachments import shown_in
from autograder.course.code import defined_names, mentioned_names
from autograder.course.course import Course
from autograder.course.errors import CourseError, did_you_mean
from autograder.course.files import digest_of, list_files
from autograder.course.kit_data import checked_names
from autograder.judge.catalogue import Catalogue, own_files
from autograder.judge.errors import ExerciseError
from autograder.judge.score_cells import scored_name

_COPIED_BYTES, _DISK_BLOCK = 100_000, 4096
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")


@dataclass
class Slot:
    """One cell of the instructor's notebook."""

    kind: str  # the cell type
    role: str  # "answer", "test", "given" (locked) or "free"
    id: str | None
    metadata: dict[str, Any]
    model: str  # with the solution
    source: str  # with the hidden tests and the mark scheme, and a stub in place of the solution
    released: str
    attachments: dict[str, Any] | None = None  # all of them, the model answer's too
    recipe: str = ""  # where AUTOTEST lines wrote its tests: the cell as written, and the templates
    scored: str | None = None  # the answer that a test hands to the judge
    names: frozenset[str] = frozenset()  # what an answer is there to define
    answers: list[int] = field(default_factory=list)  # the slots whose work a graded cell marks
    part: str = ""  # what a graded cell is called in feedback and reports
    exercise: str = ""
    title: str = ""

    @property
    def tag(self) -> dict[str, Any]:
        tag: dict[str, Any] = self.metadata.get("nbgrader", {})
        return tag

    @property
    def grade_id(self) -> str:
        return str(self.tag.get("grade_id", "")) if self.role != "free" else ""

    @property
    def graded(self) -> bool:
        return bool(self.tag.get("grade") or self.tag.get("task"))

    def pictures(self, text: str) -> dict[str, Any]:
        """The attachments that one of its three texts shows."""
        return shown_in(text, self.attachments)

    @property
    def points(self) -> float:
        return float(self.tag.get("points", 0))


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
            (each.name, slot.grade_id, slot.points, (slot.recipe or slot.model) if slot.kind == "code" else "")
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
    files = {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    catalogue = _catalogue(course, assignment, notebooks, files)
    for notebook in notebooks:
        _name_exercises(catalogue, notebook.slots)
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
                f"{course.path('source', assignment) / notebook.name}.ipynb: cell {slot.grade_id} scores "
                f"{slot.scored!r}, which no exercise declares.{did_you_mean(slot.scored, names)}{broken}"
            )
    return catalogue


def _source_notebook(course: Course, assignment: str, name: str) -> SourceNotebook:
    path = course.path("source", assignment) / f"{name}.ipynb"
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        if not language.lower().startswith("python"):
            raise ValueError(f"it is written in {language}, and only Python can be graded. Use stock nbgrader for it.")
        slots = _slots(course, notebook, {"metadata": {"path": str(path.parent), "name": name}})
        _link(slots)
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


def _link(slots: list[Slot]) -> None:
    """Work out which answers each graded cell marks."""
    tested = set(re.findall(r"\w+", "\n".join(slot.source for slot in slots if slot.role == "test")))
    last_answer: list[int] = []
    for index, slot in enumerate(slots):
        if slot.role == "answer":
            defined = defined_names(slot.model) if slot.kind == "code" else frozenset()
            slot.names = defined & tested or defined
            slot.answers = [index]
            if slot.kind == "code":
                last_answer = [index]
        elif slot.role == "test":
            slot.scored = scored_name(slot.source)
            latest = {name: i for i, earlier in enumerate(slots[:index]) for name in earlier.names}
            used = {latest[word] for word in re.findall(r"\w+", slot.scored or slot.source) if word in latest}
            slot.answers = sorted(used) or last_answer


def _name_exercises(catalogue: Catalogue, slots: list[Slot]) -> None:
    """A declared exercise brings its own name. Other parts are called after their heading, or else after themselves."""
    prose = [slot.released if slot.kind == "markdown" else "" for slot in slots]
    sections = titles.sections(prose, deepest=2 if any(slot.scored for slot in slots) else 6)
    graded = [(slot, section) for slot, section in zip(slots, sections, strict=True) if slot.graded]
    headings = titles.section_titles([section for _, section in graded])
    parts = titles.numbered([_part_name(slot, slots) for slot, _ in graded])
    # A part before the section's first scored one belongs to that one's exercise, and a later part to the last one's.
    declared = {section: slot.scored for slot, section in reversed(graded) if slot.scored}
    for (slot, section), part in zip(graded, parts, strict=True):
        slot.part = slot.scored or part
        slot.exercise = slot.title = headings.get(section, part)
        if slot.scored:
            declared[section] = slot.scored
        if section in declared:
            spec = catalogue.parts[declared[section]].spec
            slot.exercise, slot.title = spec.exercise, spec.title


def _part_name(slot: Slot, slots: list[Slot]) -> str:
    """The grade id if the instructor chose it, and otherwise what the part is about."""
    if slot.scored or not titles.is_generated(slot.grade_id):
        return slot.grade_id
    if slot.role != "test":
        functions = re.findall(r"(?m)^(?:def|class) +(\w+)", slot.released) if slot.kind == "code" else []
        otherwise = "task" if slot.role != "answer" else "code" if slot.kind == "code" else "written answer"
        return ", ".join(functions[:3]) or otherwise
    asked = {name for index in slot.answers for name in slots[index].names} & mentioned_names(slot.source)
    # A name that only a solution and a hidden test use is not ours to give away.
    public = asked & {name for each in slots for name in re.findall(r"\w+", each.released)}
    return ", ".join(sorted(public)[:3]) or "test"
