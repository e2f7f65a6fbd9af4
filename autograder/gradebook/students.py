"""The roster."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from autograder.gradebook import database as db


class Student(NamedTuple):
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def canvas_id(self) -> str:
        """An LTI tool may have stored another kind of id in the same field."""
        return self.lms_user_id if self.lms_user_id and self.lms_user_id.isdecimal() else ""

    @property
    def label(self) -> str:
        name = " ".join(filter(None, (self.first_name, self.last_name)))
        return f"{name} ({self.id})" if name else self.id


def read_students(connection: Connection) -> dict[str, Student]:
    return {row.id: Student(*row) for row in connection.execute(select(db.STUDENT.c[Student._fields]))}


def save_students(connection: Connection, students: Iterable[Student]) -> None:
    known, rows = set(connection.scalars(select(db.STUDENT.c.id))), [each._asdict() for each in students]
    if new := [row for row in rows if row["id"] not in known]:
        connection.execute(db.STUDENT.insert(), new)
    if changed := [row | {"key": row["id"]} for row in rows if row["id"] in known]:
        connection.execute(update(db.STUDENT).where(db.STUDENT.c.id == bindparam("key")), changed)
