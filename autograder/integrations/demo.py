"""A course with a simulated class in it, ready to grade."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from autograder.course.course import Course
from autograder.course.files import TIMESTAMP
from autograder.course.settings import FILE_NAME
from autograder.integrations.scaffold import create_course
from autograder.integrations.simulation import Plan, Planted, Simulation

ASSIGNMENT = "time-series"
SIZE = 100

BLANK, ENDLESS, CUT_SHORT, RENAMED, UNTAGGED = "sim-013", "sim-027", "sim-041", "sim-058", "sim-072"
HOURS_LATE = {"sim-009": 2, "sim-064": 20, "sim-088": 50}

_DUE = datetime(2025, 3, 14, 17)
_SETTINGS = f"""
# The demo's own settings. Every student in this course is simulated.
due = {{"{ASSIGNMENT}": "{_DUE:%Y-%m-%d %H:%M}"}}
penalty_per_day = 10
function_seconds = 2  # so that the endless loop is soon stopped
"""
_OWN_FOLDER = ".autograder-demo"


def prepare_demo(folder: Path) -> tuple[Course, Plan]:
    """In a folder that the demo made before, only the simulated submissions are written again."""
    if not (folder / _OWN_FOLDER).is_file():
        _create(folder)
    course = Course.open(folder)
    simulation = Simulation(course, ASSIGNMENT)
    plan = simulation.plan(SIZE, seed=1, wrong_share=0.25)
    plan[BLANK] = dict.fromkeys(simulation.parts, Planted("blank"))
    plan[ENDLESS]["ar1_forecast"] = Planted("endless")
    plan[CUT_SHORT] = {}  # nothing in it can be read
    simulation.submit(plan)
    for number, student in enumerate(plan):
        handed_in = _DUE + timedelta(hours=HOURS_LATE.get(student, -0.5 - number / 3))
        (course.path("submitted", ASSIGNMENT, student) / TIMESTAMP).write_text(f"{handed_in} UTC")
    _damage(course)
    return course, plan


def _create(folder: Path) -> None:
    course = create_course(folder, [ASSIGNMENT])
    path = course.root / FILE_NAME
    settings = path.read_text(encoding="utf-8").replace(f'course_id = "{course.id}"', 'course_id = "simulated-class"')
    path.write_text(settings + _SETTINGS, encoding="utf-8")
    (folder / _OWN_FOLDER).write_text("`autograder demo` made this folder, and may run in it again.\n")


def _damage(course: Course) -> None:
    """As in a real class: the wrong copy, a failed upload, a second download, an editor that drops metadata."""
    blank, cut_short, renamed, untagged = (
        course.path("submitted", ASSIGNMENT, student) / f"{ASSIGNMENT}.ipynb"
        for student in (BLANK, CUT_SHORT, RENAMED, UNTAGGED)
    )
    blank.write_bytes((course.path("release", ASSIGNMENT) / blank.name).read_bytes())
    cut_short.write_bytes(cut_short.read_bytes()[:4096])
    renamed.replace(renamed.with_stem(f"{ASSIGNMENT} (1)"))
    notebook = json.loads(untagged.read_bytes())
    notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
    untagged.write_text(json.dumps(notebook), encoding="utf-8")
