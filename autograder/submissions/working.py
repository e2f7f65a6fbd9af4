"""The files that a student's notebooks run beside."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.course.code import imported_modules, written_files
from autograder.course.errors import HeldError
from autograder.course.files import SECRET, TIMESTAMP
from autograder.sandbox.own_modules import modules_in
from autograder.submissions.cells import Cell


def working_files(assignment: Assignment, files: Mapping[str, bytes], notebook_files: list[str]) -> dict[str, bytes]:
    """The student's files, with the instructor's over them. What lay beside a notebook in a subfolder still does."""
    working = dict(files)
    for folder in sorted({name[: name.rfind("/") + 1] for name in notebook_files} - {""}):
        inside = {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}
        working |= {name: content for name, content in inside.items() if name not in (SECRET, TIMESTAMP)}
    working |= assignment.given
    names = {*working, *(source.file for source in assignment.notebooks)}
    folders = {str(parent) for name in working if "/" in name for parent in PurePosixPath(name).parents}
    if clash := folders & names:
        raise HeldError(f"{min(clash)} is a file on one side and a folder on the other. Rename the student's.")
    return working


def own_modules(assignment: Assignment, files: Iterable[str]) -> set[str]:
    """The modules among these files that take the place of any installed one: all but what the tests rely on."""
    if not (modules := modules_in(files)):
        return modules
    slots = [slot for slot in assignment.slots if slot.kind == "code"]
    code = "\n".join([*(slot.source for slot in slots), *assignment.helper_sources])
    asked_for = modules_in([*assignment.files, *(name for slot in slots for name in written_files(slot.model))])
    return modules - ({module.partition(".")[0] for module in imported_modules(code)} - asked_for)


def notebook_file(source: SourceNotebook, cells: Sequence[Cell]) -> bytes:
    """The notebook that is being graded, for a test that reads it. Graded code can too, so it has no hidden test."""
    entries = []
    for number, cell in enumerate(cells):
        slot = None if cell.slot is None else source.slots[cell.slot]
        text = slot.released if slot and cell.source == slot.source else cell.source
        entry = {"cell_type": cell.kind, "id": f"cell-{number}", "source": text.splitlines(keepends=True)}
        if cell.kind == "code":
            rest: dict[str, object] = {"execution_count": None, "outputs": []}
        else:
            rest = {"attachments": cell.attachments} if cell.attachments else {}
        entries.append({**entry, "metadata": slot.metadata if slot else _untagged(cell), **rest})
    notebook = {"cells": entries, "metadata": source.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook).encode()


def _untagged(cell: Cell) -> dict[str, object]:
    return {key: value for key, value in cell.metadata.items() if key != "nbgrader"}
