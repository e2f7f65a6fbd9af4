"""The built-in exercises' text, cut from the notebooks that `init` hands out, which are its only copy.

A notebook opens with cells that have the ids `title`, `assumes`, `teaches` and so on, and ends with `closing`.
Between them, each exercise runs from one numbered heading to the next, and is named by the explorer that it opens.
"""

import ast
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat

from autograder.course.code import statements

TEMPLATE = Path(__file__).parents[1] / "template"
HEADING = re.compile(r"## \d+\. (.+)")


@dataclass(eq=False)
class Chapter:
    name: str
    opening: dict[str, Any]  # the cells before the first exercise, by id
    closing: list[Any]
    metadata: Any


@dataclass(eq=False)
class Lesson:
    """One exercise: its prose, its answers and its tests."""

    id: str
    title: str
    teaches: str
    chapter: Chapter
    cells: list[Any]
    needs: dict[str, "Lesson"] = field(default_factory=dict)  # other exercises' functions, each after its own needs

    @property
    def points(self) -> float:
        return float(sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in self.cells))

    @property
    def functions(self) -> dict[str, Any]:
        """The cells in which students write a function, by its name."""
        answers = (cell for cell in self.cells if cell.metadata.get("nbgrader", {}).get("solution"))
        return {found[1]: cell for cell in answers if (found := re.match(r"def (\w+)", cell.source))}

    def task(self, function: str) -> str:
        """What is asked of one function, down to its worked example."""
        above = "\n".join(cell.source for cell in self.cells[: self.cells.index(self.functions[function])])
        return above[above.rindex("**Task.**") :]


@cache
def lessons() -> dict[str, Lesson]:
    found: dict[str, Lesson] = {}
    for path in sorted(TEMPLATE.glob("source/*/*.ipynb")):
        homes: dict[str, Lesson] = {}
        for lesson in _read(path):
            lesson.needs = _needs(lesson.cells, homes)
            homes |= dict.fromkeys(lesson.functions, lesson)
            found[lesson.id] = lesson
    return found


def names_in(cells: list[Any]) -> set[str]:
    code = (each for cell in cells if cell.cell_type == "code" for each in statements(cell.source) or [])
    return {node.id for statement in code for node in ast.walk(statement) if isinstance(node, ast.Name)}


def _needs(cells: list[Any], homes: dict[str, Lesson]) -> dict[str, Lesson]:
    """A function can call only those above it, so one pass from the last to the first finds them all."""
    used = names_in(cells)
    for name in reversed(homes):
        if name in used:
            used |= names_in([homes[name].functions[name]])
    return {name: home for name, home in homes.items() if name in used}


def _read(path: Path) -> list[Lesson]:
    notebook = nbformat.read(path, as_version=4)
    cells = notebook.cells
    edges = [place for place, cell in enumerate(cells) if HEADING.match(cell.source) or cell.id == "closing"]
    chapter = Chapter(path.stem, {cell.id: cell for cell in cells[: edges[0]]}, cells[edges[-1] :], notebook.metadata)
    aims = re.findall(r"^\d+\. (.+)", chapter.opening["teaches"].source, re.MULTILINE)
    found = []
    for aim, (start, end) in zip(aims, pairwise(edges), strict=True):
        text = "\n".join(cell.source for cell in cells[start:end])
        name, title = re.findall(r'explore\("([\w-]+)"\)', text)[0], HEADING.findall(text)[0]
        found.append(Lesson(name, title, aim, chapter, cells[start:end]))
    return found
