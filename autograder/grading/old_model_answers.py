"""Release 0.1.0 put each model answer into autograded/, from where stock nbgrader's feedback would publish it."""

import json
import stat
from pathlib import Path

from autograder.course.course import Course
from autograder.course.files import write_whole

HEADING = "> **For the marker only**"
_DONE = "no-model-answers"


def remove_old_model_answers(course: Course) -> list[str]:
    """Once, and for the whole course, since held work and past assignments are not graded again. Returns warnings."""
    done, warnings = course.state_folder / _DONE, []
    if done.exists():
        return []
    for assignment in course.assignments():
        with course.grading_lock(assignment):
            for folder in course.folders("autograded", assignment).values():
                for path in folder.glob("*.ipynb"):
                    try:
                        _remove_from(path)
                    except (OSError, ValueError, LookupError) as error:
                        warnings.append(f"{path} may hold model answers, which could not be taken out: {error}")
    if not warnings:
        done.touch()
    return warnings


def _remove_from(path: Path) -> None:
    if HEADING.encode() in (content := path.read_bytes()):
        notebook = json.loads(content)
        notebook["cells"] = [
            cell for cell in notebook["cells"] if cell["metadata"] or not "".join(cell["source"]).startswith(HEADING)
        ]
        write_whole(path, json.dumps(notebook).encode(), stat.S_IMODE(path.stat().st_mode))
