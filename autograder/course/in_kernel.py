"""The judge inside an ordinary kernel: for staff running a source notebook, and for stock nbgrader."""

import json
import os
from functools import cache
from pathlib import Path
from typing import Any

from autograder.course.kit_data import checked_names, kit_text
from autograder.judge.catalogue import Catalogue, own_files
from autograder.judge.exercise import ExerciseError
from autograder.judge.score_cells import scored_name
from autograder.judge.scoring import judge, outcomes_of, points_for
from autograder.student.notebook import answer_name, callers_namespace


@cache
def _catalogue() -> Catalogue:
    here = Path.cwd()
    course = next((folder for folder in (here, *here.parents) if (folder / "nbgrader_config.py").exists()), None)
    return Catalogue(own_files(course) if course else {})


def _test_cells() -> list[tuple[str, float]]:
    """The scored name and the points of each test cell in the notebooks of the working folder."""
    found = []
    for path in sorted(Path.cwd().glob("*.ipynb")):
        for cell in json.loads(path.read_bytes())["cells"]:
            tag = cell["metadata"].get("nbgrader", {})
            if tag.get("grade") and (name := scored_name("".join(cell["source"]))):
                found.append((name, float(tag["points"])))
    return found


def score(answer: Any) -> float:
    """The points that a function, or the answer with this name, earns on the hidden cases."""
    namespace = callers_namespace()
    name = answer_name(answer, namespace, _catalogue().parts)
    points = dict(_test_cells()).get(name)
    if points is None:
        raise ExerciseError(f"No saved test cell in {os.getcwd()} ends with score({name}). Save the notebook first.")
    part = _catalogue().parts[name]
    return points_for(judge(part, outcomes_of(part, namespace.get(name))).share, points)


def kit_file(name: str) -> str:
    """What a release would ship under this name, for a notebook that has no kit beside it."""
    parts = _catalogue().parts
    cells = (cell for path in sorted(Path.cwd().glob("*.ipynb")) for cell in json.loads(path.read_bytes())["cells"])
    asked = [*(each for cell in cells for each in checked_names("".join(cell["source"]))), *dict(_test_cells())]
    return kit_text(name, [parts[each] for each in dict.fromkeys(asked) if each in parts])
