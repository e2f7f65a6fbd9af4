"""Give students access to the course through nbgrader's authenticator. On a multi-course Hub, that is its group."""

import logging
from collections.abc import Iterable

import requests
from nbgrader.auth import Authenticator
from nbgrader.auth.jupyterhub import JupyterhubEnvironmentError

from autograder.course.course import Course

_ELSEWHERE = "the Hub cannot be reached from here. Run this again in formgrader's terminal"
_HINTS = {
    "code of: 400": "the Hub has no such user yet. Run this again once they have logged in or been added there",
    "code of: 403": "the Hub does not allow it. Give formgrader the scope admin:groups for the course's group",
}


class _Errors(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


def grant_access(course: Course, students: Iterable[str]) -> dict[str, str]:
    """Returns those who did not get it, each with the reason. nbgrader's own plug-in only logs a failure."""
    log, errors = logging.Logger("authenticator"), _Errors()
    log.addHandler(errors)
    authenticator, failed = Authenticator(config=course.config, log=log), {}
    authenticator.plugin.log = log
    for student in students:
        errors.messages.clear()
        try:
            authenticator.add_student_to_course(student, course.id)
        except (JupyterhubEnvironmentError, requests.RequestException):
            failed[student] = _ELSEWHERE
        for message in errors.messages[:1]:
            failed[student] = next((hint for sign, hint in _HINTS.items() if sign in message), message)
    return failed
