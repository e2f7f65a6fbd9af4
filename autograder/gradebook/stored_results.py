"""Results as the gradebook stores them, in this format or an earlier one."""

from collections.abc import Callable

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, bindparam, select, update

from autograder.course.errors import CourseError
from autograder.gradebook import database as db
from autograder.gradebook.results import FORMAT, Result

_results = msgspec.json.Decoder(Result)


class _Header(Struct):
    version: int


def decode(stored: bytes, student: str) -> Result:
    """A new field with a default needs no new format. Any other change does, with its step from the last one here."""
    try:
        version = msgspec.json.decode(stored, type=_Header).version
        if version > FORMAT:
            raise CourseError(
                f"A newer autograder graded {student}: the result is in format {version}, and this one reads up to "
                f"format {FORMAT}. Upgrade nbgrader-autograder. Nothing was changed."
            )
        result = _results.decode(stored)
    except msgspec.DecodeError as error:
        return Result(held=f"The stored result is damaged ({error}). Grade it again: marks and comments are kept.")
    if version == 1:  # its fingerprint mixed the tests with files' times, so nothing can be compared with it
        result = msgspec.structs.replace(result, fingerprint="", version=FORMAT)
    return result


def amend(connection: Connection, assignment: str, change: Callable[[Result], None]) -> None:
    """Keep every result of the assignment in step with a change to its structure."""
    rows = []
    for student, stored in connection.execute(
        select(db.RESULT.c.student, db.RESULT.c.result).filter_by(assignment=assignment)
    ):
        change(result := decode(stored, student))
        rows.append({"who": student, "stored": msgspec.json.encode(result)})
    if rows:
        statement = update(db.RESULT).filter_by(assignment=assignment).where(db.RESULT.c.student == bindparam("who"))
        connection.execute(statement.values(result=bindparam("stored")), rows)
