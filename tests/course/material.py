"""The course's parts and model solutions, for the tests of its content."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path

from autograder.judge.catalogue import Catalogue
from autograder.judge.score_cells import scored_name

SOURCE = Path(__file__).parents[2] / "source"
ASSIGNMENTS = sorted(path.stem for path in SOURCE.glob("*/*.ipynb") if path.stem != "warm-up")  # the graded ones
PARTS = Catalogue({}).parts


def code_cells(assignment):
    cells = json.loads((SOURCE / assignment / f"{assignment}.ipynb").read_bytes())["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells if cell["cell_type"] == "code"]


def names(assignment, kind=None):
    scored = filter(None, (scored_name(cell["source"]) for cell in code_cells(assignment)))
    return [name for name in scored if kind in (None, PARTS[name].spec.kind)]


def every(kind=None):
    return [(assignment, name) for assignment in ASSIGNMENTS for name in names(assignment, kind)]


def exercises():
    return list(dict.fromkeys((assignment, PARTS[name].spec.exercise) for assignment, name in every()))


@cache
def model(assignment):
    """The namespace left by the source notebook's given and solution cells."""
    namespace = {}
    for cell in code_cells(assignment):
        if not scored_name(cell["source"]) and "skip-execution" not in cell["metadata"].get("tags", []):
            exec(cell["source"], namespace)
    return namespace


def facts(assignment):
    """The module with an assignment's WORKED values, input STRATEGIES and second right answers."""
    return import_module(f"tests.course.{assignment.replace('-', '_')}")
