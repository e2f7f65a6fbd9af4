"""Markers' comments, kept where formgrader keeps them."""

from collections.abc import Callable, Iterable

from sqlalchemy import Connection, bindparam, select, update

from autograder.course.errors import CourseError
from autograder.gradebook import database as db
from autograder.gradebook.read import CellKey, Record


def edit_comments(
    connection: Connection, records: Iterable[Record], cell: CellKey, edit: Callable[[str], str]
) -> list[str]:
    notebook, grade_id = cell
    owners = {record.notebook_ids[notebook]: record.student for record in records}
    query = select(db.COMMENT.c["id", "notebook_id", "manual_comment"]).select_from(db.COMMENT.join(db.CELL))
    rows = connection.execute(query.where(db.CELL.c.name == grade_id, db.COMMENT.c.notebook_id.in_(owners))).all()
    if len(rows) != len(owners):
        raise CourseError(f"Nothing was saved: {grade_id} is not an answer cell, so it cannot hold a comment.")
    changes = [
        {"key": key, "student": owners[owner], "text": new or None}
        for key, owner, old in rows
        if (new := edit(old or "")) != (old or "")
    ]
    if changes:
        statement = update(db.COMMENT).where(db.COMMENT.c.id == bindparam("key"))
        connection.execute(statement.values(manual_comment=bindparam("text")), changes)
    return sorted(change["student"] for change in changes)
