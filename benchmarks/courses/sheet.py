"""An assignment as data, and a simulated class for it."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell

from tests import courses

WRONG_SHARE = 1 / 8
_LOCAL_NAMES = ("out", "result", "res", "value", "answer", "ans", "total", "acc", "found", "final", "output", "ret")


@dataclass(frozen=True)
class Question:
    """A function and its test. Each slip replaces a piece of the body. Students have their own names for `OUT`."""

    signature: str
    body: str
    slips: Sequence[tuple[str, str]]
    visible: str
    hidden: str

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    def cells(self) -> list[nbformat.NotebookNode]:
        answer = courses.solution(self.name, self.signature[len(self.name) + 1 : -1], _indented(self.body))
        test = courses.graded(f"{self.name}_test", self.visible, self.hidden)
        return [new_markdown_cell(f"## Write `{self.signature}`\n\nSee the notes for the method."), answer, test]

    def answer(self, rng: random.Random, wrong: bool) -> str:
        body = self.body.replace(*rng.choice(self.slips)) if wrong else self.body
        return f"def {self.signature}:\n    {_indented(body)}".replace("OUT", rng.choice(_LOCAL_NAMES))


@dataclass(frozen=True)
class Drawing:
    """A figure that the student draws and a person marks. `STYLE` stands for their own choices."""

    name: str
    code: str

    def cells(self) -> list[nbformat.NotebookNode]:
        model = self.code.replace("STYLE", "color='C0'")
        cell = nbformat.v4.new_code_cell(f"### BEGIN SOLUTION\n{model}\n### END SOLUTION")
        tagged = courses.tagged(cell, self.name, grade=True, solution=True, points=2)
        return [tagged, courses.written(f"{self.name}_comment")]

    def answer(self, rng: random.Random) -> str:
        return self.code.replace("STYLE", f"color='C{rng.randrange(10)}', alpha={rng.uniform(0.6, 1):.3f}")


@dataclass(frozen=True)
class Sheet:
    title: str
    parts: Sequence[str | Question | Drawing]  # a string is a cell that the instructor gives
    write_data: Callable[[Path], None] = lambda folder: None

    def set_up(self, root: Path) -> None:
        (folder := root / "source/hw").mkdir(parents=True)
        self.write_data(folder)
        cells = []
        for number, part in enumerate(self.parts):
            cells += [courses.given(f"given_{number}", part.strip())] if isinstance(part, str) else part.cells()
        courses.make_course(root, cells)

    def enrol(self, root: Path, size: int) -> list[str]:
        """A larger class begins with the students of a smaller one."""
        rng, right = random.Random(0), json.dumps(courses.solved(root))
        students = [f"s{number:04}" for number in range(size)]
        for student in students:
            notebook = nbformat.from_dict(json.loads(right))
            for part in self.parts:
                if isinstance(part, Question):
                    answer = part.answer(rng, wrong=rng.random() < WRONG_SHARE)
                    courses.cell_of(notebook, part.name).source = f"{answer}\n\ndraft = {rng.random()}"
                elif isinstance(part, Drawing):
                    courses.cell_of(notebook, part.name).source = part.answer(rng)
            courses.submit(root, student, notebook)
        return students


def _indented(body: str) -> str:
    return body.strip().replace("\n", "\n    ")
