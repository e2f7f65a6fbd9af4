"""The student kit that goes beside an assignment's released notebooks."""

import re
from pathlib import Path

from autograder.exercises.kit_data import kit_text
from autograder.grading.blueprint import Blueprint
from autograder.grading.course import Course
from autograder.grading.errors import CourseError
from autograder.grading.files import KIT_FOLDER, replace_folder
from autograder.student.datasets import KIT_DATA

_STUDENT = Path(__file__).parents[1] / "student"


def kit_files(course: Course, blueprint: Blueprint) -> dict[str, bytes]:
    """There is no `autograder/__init__.py` among them, so that an installed package takes precedence for staff."""
    modules = _modules(blueprint)
    return modules and modules | _data(course, blueprint, ["cases.json", *_datasets(blueprint)])


def ship_kit(course: Course, blueprint: Blueprint) -> None:
    if files := kit_files(course, blueprint):
        inside = {name.removeprefix(f"{KIT_FOLDER}/"): content for name, content in files.items()}
        folder, shared = course.path("release", blueprint.assignment) / KIT_FOLDER, course.directory.groupshared
        replace_folder(folder, inside, course.writable_mode, shared)


def datasets_for_grading(course: Course, blueprint: Blueprint) -> dict[str, bytes]:
    """The series and the corpus as students had them, for code of theirs that loads them."""
    names = _datasets(blueprint)
    released = course.path("release", blueprint.assignment) / KIT_DATA
    if all((released / name).exists() for name in names):
        return {str(KIT_DATA / name): (released / name).read_bytes() for name in names}
    return _data(course, blueprint, names)


def _code(blueprint: Blueprint) -> str:
    return "\n".join([*(slot.released for slot in blueprint.slots if slot.kind == "code"), *blueprint.helper_sources])


def _explorers(blueprint: Blueprint) -> list[Path]:
    """The modules of the topics whose explorers the notebooks open."""
    names = (name.replace("-", "_") for name in re.findall(r"""explore\(["']([\w-]+)["']\)""", _code(blueprint)))
    topics = {path.parent for name in names for path in _STUDENT.glob(f"explorers/*/{name}.py")}
    return [path for topic in sorted(topics) for path in topic.glob("*.py")]


def _modules(blueprint: Blueprint) -> dict[str, bytes]:
    if "autograder.student" not in _code(blueprint):
        return {}
    paths = [*_STUDENT.glob("*.py"), *_STUDENT.glob("explorers/*.py"), *_explorers(blueprint)]
    return {str(path.relative_to(_STUDENT.parents[1])): path.read_bytes() for path in paths}


def _datasets(blueprint: Blueprint) -> list[str]:
    code = "\n".join([_code(blueprint), *(path.read_text(encoding="utf-8") for path in _explorers(blueprint))])
    needs = {"series.json": "load_series", "corpus.txt": r"load_corpus|student\.text"}
    return [name for name, sign in needs.items() if "autograder.student" in code and re.search(sign, code)]


def _data(course: Course, blueprint: Blueprint, names: list[str]) -> dict[str, bytes]:
    parts = [course.catalogue.parts[name] for name in blueprint.scored]
    corpus = course.root / course.settings.corpus if course.settings.corpus else None
    try:
        return {str(KIT_DATA / name): kit_text(name, parts, corpus).encode() for name in names}
    except (OSError, UnicodeDecodeError) as error:
        raise CourseError(f"The corpus {corpus} must be a UTF-8 text file: {error}") from None
