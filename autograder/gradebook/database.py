"""nbgrader's gradebook, with two tables of ours beside its own. nbgrader ignores them."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader import api
from sqlalchemy import (
    Column,
    Connection,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    create_engine,
    delete,
    inspect,
    select,
)
from sqlalchemy.exc import OperationalError

from autograder.course.course import Course
from autograder.course.errors import CourseError

ASSIGNMENT, NOTEBOOK, STUDENT = api.Assignment.__table__, api.Notebook.__table__, api.Student.__table__
SUBMISSION, SUBMITTED_NOTEBOOK = api.SubmittedAssignment.__table__, api.SubmittedNotebook.__table__
CELL, GRADE, COMMENT = api.BaseCell.__table__, api.Grade.__table__, api.Comment.__table__
GRADE_CELL, SOLUTION_CELL, TASK_CELL = api.GradeCell.__table__, api.SolutionCell.__table__, api.TaskCell.__table__
SOURCE_CELL, COURSE = api.SourceCell.__table__, api.Course.__table__

_ours = MetaData()
RESULT = Table(
    "autograder_result",
    _ours,
    Column("assignment", String(128), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("result", LargeBinary(2**24), nullable=False),
)
STATE = Table("autograder_state", _ours, Column("name", String(400), primary_key=True), Column("value", Text))


class Database:
    def __init__(self, course: Course) -> None:
        # Waiting out a marker's save or another run is better than failing.
        patience = {"timeout": 120} if course.db_url.startswith("sqlite") else {}
        self._engine = create_engine(course.db_url, connect_args=patience)
        with self.transaction() as connection:
            tables = set(inspect(connection).get_table_names())
        if not tables >= {*api.Base.metadata.tables, *_ours.tables}:
            with course.lock("gradebook"), _plain_errors():
                put_scripts_on_path()
                api.Gradebook(course.db_url, course.id or "default_course").close()
                _ours.create_all(self._engine)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with _plain_errors(), self._engine.begin() as connection:
            yield connection

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        advice = "Nothing is lost: fix the cause and run the command again"
        if "no such" in str(error.orig):
            advice = "Back it up and run `nbgrader db upgrade`"
        raise CourseError(f"The gradebook cannot be used: {error.orig}. {advice}.") from error


def recall(connection: Connection, name: str) -> Any:
    value = connection.scalar(select(STATE.c.value).where(STATE.c.name == name))
    return None if value is None else json.loads(value)


def remember(connection: Connection, name: str, value: Any) -> None:
    connection.execute(delete(STATE).where(STATE.c.name == name))
    if value is not None:
        connection.execute(STATE.insert().values(name=name, value=json.dumps(value)))


def put_scripts_on_path() -> None:
    """nbgrader runs `alembic` by name to make a gradebook, which fails in a venv that is not activated."""
    scripts = str(Path(sys.executable).parent)
    if scripts not in (path := os.environ.get("PATH", os.defpath)).split(os.pathsep):
        os.environ["PATH"] = os.pathsep.join([path, scripts])
