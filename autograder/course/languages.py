"""Only Python runs in the sandbox. An assignment in any other language is left to nbgrader's own grader."""

import json
from contextlib import suppress

from autograder.course.course import Course
from autograder.course.errors import CourseError


def other_language(course: Course, assignment: str) -> str | None:
    """The language of its first notebook that is not in Python."""
    for name in course.notebooks(assignment):
        with suppress(ValueError, LookupError, TypeError):  # loading the assignment says what is wrong with it
            notebook = json.loads((course.path("source", assignment) / f"{name}.ipynb").read_bytes())
            language = str(notebook["metadata"]["kernelspec"]["language"])
            if not language.lower().startswith("python"):
                return language
    return None


def require_python(course: Course, assignment: str) -> None:
    if language := other_language(course, assignment):
        raise CourseError(
            f"{assignment} is written in {language}, and the sandbox runs only Python. "
            f"Use `nbgrader autograde {assignment}` or formgrader's button, which pass it to nbgrader's own grader."
        )
