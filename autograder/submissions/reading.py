"""Read a submission's folder, and find the notebooks in it whatever they are called. Nothing there is changed."""

import os
import re
import stat
import sys
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath

from nbgrader.utils import parse_utc

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.course.errors import HeldError
from autograder.course.files import TIMESTAMP
from autograder.sandbox.wire import as_text
from autograder.submissions.cells import read_cells
from autograder.submissions.repair.rebuild import Repaired, repair

MAX_FILES = 5000
_NOTEBOOK = re.compile(r"(?!\._).*\.ipynb(\.json|\.txt)?", re.IGNORECASE)
_RECOGNISED, _FOREIGN = 0.5, 0.6


def read_files(folder: Path, listing: Mapping[str, os.stat_result], limit_mb: int) -> dict[str, bytes]:
    if len(listing) > MAX_FILES:
        raise HeldError(f"It holds {len(listing):,} files, and the limit is {MAX_FILES:,}.")
    sizes = {}
    for name, info in listing.items():
        if stat.S_ISLNK(info.st_mode):
            if not Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve()):
                raise HeldError(f"{name} is a link that points out of the submission.")
            info = (folder / name).stat() if (folder / name).is_file() else info
        if stat.S_ISREG(info.st_mode):
            sizes[name] = info.st_size
    if (total := sum(sizes.values())) > limit_mb * 2**20:
        largest = max(sizes, key=sizes.__getitem__)
        raise HeldError(
            f"It is {total / 2**20:,.0f} MB, and the limit is {limit_mb} MB. The largest file is {largest}."
        )
    try:
        return {as_text(name): (folder / name).read_bytes() for name in sizes}
    except PermissionError as error:
        raise HeldError(f"{error.filename} cannot be read: permission denied.") from None


def read_timestamp(files: Mapping[str, bytes]) -> datetime | None:
    text = files.get(TIMESTAMP, b"").decode("utf-8-sig", errors="replace").strip()
    try:
        moment: datetime | None = parse_utc(text) if text else None
    except (ValueError, OverflowError):
        raise HeldError(f"timestamp.txt holds {text[:40]!r}, which is not a time.") from None
    return moment


def is_notebook(name: str) -> bool:
    return bool(_NOTEBOOK.fullmatch(PurePosixPath(name).name))


def find_notebooks(assignment: Assignment, files: Mapping[str, bytes]) -> dict[str, tuple[str, Repaired]]:
    """For each notebook that was handed in: its file and its repaired cells."""
    expected = {f"{source_notebook.name}.ipynb" for source_notebook in assignment.notebooks}
    others = [name for name in files if is_notebook(name) and name not in expected and files[name].strip()]
    found = {}
    for source_notebook in assignment.notebooks:
        if chosen := _choose(assignment, source_notebook, files, others):
            found[source_notebook.name] = chosen
    if not found:
        handed_in = ", ".join(name for name in list(files)[:8] if not name.endswith((TIMESTAMP, "_secret.txt")))
        raise HeldError(
            f"No file is {' or '.join(sorted(expected))} or a copy of it. It holds {handed_in or 'nothing'}."
        )
    return found


def _choose(
    assignment: Assignment, source_notebook: SourceNotebook, files: Mapping[str, bytes], others: list[str]
) -> tuple[str, Repaired] | None:
    name = f"{source_notebook.name}.ipynb"
    exact = repair(source_notebook.slots, read_cells(name, files[name])) if name in files else None
    if exact and _has_work(source_notebook, exact) and _is_copy_of(assignment, source_notebook, name, files, exact):
        return name, exact
    copies, unreadable = {}, []
    for other in [*others, *(f"{each.name}.ipynb" for each in assignment.notebooks if each is not source_notebook)]:
        try:
            repaired = repair(source_notebook.slots, read_cells(other, files[other])) if other in files else None
        except HeldError as error:
            unreadable.append(error)
            continue
        if (
            repaired
            and repaired.recognised >= _RECOGNISED
            and _is_copy_of(assignment, source_notebook, other, files, repaired)
        ):
            copies[other] = repaired
    worked = {other: repaired for other, repaired in copies.items() if _has_work(source_notebook, repaired)}
    if len({tuple(repaired.work()) for repaired in worked.values()}) > 1:
        raise HeldError(f"{' and '.join(worked)} each hold different work for {name}. Keep one, under that name.")
    if not worked and unreadable:
        raise unreadable[0]
    if exact and not worked:
        if not _is_copy_of(assignment, source_notebook, name, files, exact):
            raise HeldError(f"{name} holds none of the cells of that notebook. It may belong to another assignment.")
        return name, exact
    for other, repaired in (worked or copies).items():
        repaired.add_notes([f"The work for {name} was found in {other}."])
        return other, repaired
    return None


def _has_work(source_notebook: SourceNotebook, repaired: Repaired) -> bool:
    answers = [
        cell for cell in repaired.cells if cell.slot is not None and source_notebook.slots[cell.slot].role == "answer"
    ]
    return not answers or not all(cell.blank for cell in answers)


def _is_copy_of(
    assignment: Assignment, source_notebook: SourceNotebook, name: str, files: Mapping[str, bytes], repaired: Repaired
) -> bool:
    """Whether the file is more like this notebook than like any other of the assignment."""
    rightly_named = name == f"{source_notebook.name}.ipynb"
    if repaired.foreign >= (1 if rightly_named else _FOREIGN):
        return False
    if repaired.recognised == 1 and rightly_named:
        return True
    rivals = (
        repair(each.slots, read_cells(name, files[name]))
        for each in assignment.notebooks
        if each is not source_notebook
    )
    best = max((rival.recognised for rival in rivals), default=0)
    return repaired.recognised > best or (repaired.recognised == best > 0 and rightly_named)


def working_files(
    assignment: Assignment, files: Mapping[str, bytes], notebook_files: list[str], notes: list[str]
) -> dict[str, bytes]:
    """What the notebooks run beside: the student's files, with the instructor's over them."""
    working = dict(files)
    for folder in {str(PurePosixPath(name).parent) + "/" for name in notebook_files} - {"./"}:
        working |= {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}
    for name in list(working):
        module = _module_of(name)
        if module and _is_installed(module) and module not in map(_module_of, assignment.files):
            notes.append(f"{name} was left out, because it would hide the installed module `{module}`.")
            del working[name]
    working |= assignment.given
    folders = {str(parent) for name in working for parent in PurePosixPath(name).parents}
    if clash := folders & working.keys():
        raise HeldError(f"{min(clash)} is a file on one side and a folder on the other. Rename the student's.")
    return working


def _module_of(name: str) -> str | None:
    found = re.fullmatch(r"(\w+)(?:/__init__)?(?:\.py|\.pyc|(?:\.[\w-]+)?\.so)", name)
    return found[1] if found else None


@cache
def _is_installed(module: str) -> bool:
    packages = [entry for entry in sys.path if entry.endswith("-packages")]
    return PathFinder.find_spec(module, packages) is not None
