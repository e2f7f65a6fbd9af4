"""Read what the gradebook holds for an assignment, for the whole class in a few queries."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, and_, func, select

from autograder.gradebook import database as db
from autograder.gradebook import stored_advice
from autograder.gradebook.advice import Advice, is_searchable, origin_of
from autograder.gradebook.comments import by_part, paragraphs, read_passages
from autograder.gradebook.results import Result
from autograder.gradebook.stored_results import decode

CellKey = tuple[str, str]  # the notebook's name and the grade id
REFUSED = "refused"  # begins the name under which an assignment's refusals are stored
_SUBMITTED = db.SUBMITTED_NOTEBOOK.join(db.SUBMISSION)


class Mark(NamedTuple):
    max_points: float
    auto: float | None
    manual: float | None
    extra: float | None
    needs_person: bool

    @property
    def points(self) -> float | None:
        """None until there is a score. A marker's score stands above the automatic one."""
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)


@dataclass
class Record:
    student: str
    result: Result | None = None  # None if only stock nbgrader has graded it
    timestamp: datetime | None = None  # in UTC, like every time here
    due: datetime | None = None  # with the student's extension
    seconds_late: float = 0.0
    marks: dict[CellKey, Mark] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)  # markers' own, by the answer or test that each is about
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook
    submission_id: str | None = None
    notebook_ids: dict[str, str] = field(default_factory=dict)
    advice: dict[CellKey, Advice] | None = None  # None until this result's wrong answers have been searched
    refused: str | None = None  # why newer work in the exchange could not be collected

    @property
    def held(self) -> str | None:
        """Why the student's latest work has no score. Any marks here are then those of earlier work."""
        return self.refused or (self.result.held if self.result else None)

    @property
    def complete(self) -> bool:
        """Whether the score is final: nothing is held, unscored, or changed since a person marked it."""
        waiting = (mark.points is None or mark.needs_person for mark in self.marks.values())
        return bool(self.marks) and not self.held and not any(waiting)

    @property
    def has_wrong_code(self) -> bool:
        items = self.result.items if self.result and not self.held else ()
        return any(is_searchable(item) for _, item in items)

    def earned(self, notebook: str | None = None) -> float:
        """Before any late penalty. The sum is exact, since the order of the marks depends on how they were read."""
        return math.fsum(mark.points or 0 for (name, _), mark in self.marks.items() if notebook in (None, name))

    def possible(self, notebook: str | None = None) -> float:
        return math.fsum(mark.max_points for (name, _), mark in self.marks.items() if notebook in (None, name))

    @property
    def penalty(self) -> float:
        return sum(filter(None, self.penalties.values()))

    @property
    def total(self) -> float:
        return self.earned() - self.penalty


def read_records(connection: Connection, assignment: str, students: Collection[str] | None = None) -> dict[str, Record]:
    """By student, as stored. Due dates are left out, and penalties may be out of date."""

    def rows(query: Select[Any], column: Any = db.SUBMISSION.c.student_id) -> Any:
        return connection.execute(query if students is None else query.where(column.in_(students)))

    records: dict[str, Record] = {}
    found = connection.execute(select(db.ASSIGNMENT.c.id).filter_by(name=assignment)).first()
    if found is None:
        return records
    ours = db.SUBMISSION.c.assignment_id == found.id
    for student, key, timestamp in rows(select(db.SUBMISSION.c["student_id", "id", "timestamp"]).where(ours)):
        records[student] = Record(student, None, timestamp, submission_id=key)
    results = select(db.RESULT.c.student, db.RESULT.c.result).filter_by(assignment=assignment)
    for student, stored in rows(results, db.RESULT.c.student) if db.has_our_tables(connection) else ():
        records.setdefault(student, Record(student)).result = decode(stored, student)

    for student, stored in stored_advice.read(connection, assignment, students):
        if student in records and (result := records[student].result) and stored.origin == origin_of(result):
            records[student].advice = {(notebook, cell): advice for notebook, cell, advice in stored.parts}

    for student, reason in read_refusals(connection, assignment).items():
        if students is None or student in students:
            records.setdefault(student, Record(student)).refused = reason

    names: dict[str, str] = dict(
        connection.execute(select(db.NOTEBOOK.c["id", "name"]).filter_by(assignment_id=found.id)).all()
    )
    owners = {}
    query = select(db.SUBMISSION.c.student_id, db.SUBMITTED_NOTEBOOK.c["id", "notebook_id", "late_submission_penalty"])
    query = query.select_from(_SUBMITTED).where(_notebooks_of(found.id, students))
    for student, key, notebook, penalty in connection.execute(query):
        owners[key] = record = records[student]
        record.notebook_ids[names[notebook]], record.penalties[names[notebook]] = key, penalty

    query = select(db.CELL.c["id", "notebook_id", "name"], db.WORTH).where(db.CELL.c.notebook_id.in_(names))
    listed = connection.execute(query.select_from(db.CELL_WITH_WORTH))
    cells = {key: ((names[notebook], name), points) for key, notebook, name, points in listed}
    columns = db.GRADE.c["notebook_id", "cell_id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"]
    for owner, cell, *scores in connection.execute(_rows_of(db.GRADE, found.id, students, columns)):
        owners[owner].marks[cells[cell][0]] = Mark(cells[cell][1], *scores)
    query = _rows_of(db.COMMENT, found.id, students, db.COMMENT.c["notebook_id", "cell_id", "manual_comment"])
    commented = list(connection.execute(query.where(db.COMMENT.c.manual_comment != "")))
    places = {cell: place for place, cell in enumerate(cells)}
    commented.sort(key=lambda row: places[row.cell_id])  # the same order, whoever else is read
    passages = read_passages(connection, {owner for owner, _, _ in commented})
    for owner, cell, comment in commented:
        (notebook, holder), theirs = cells[cell][0], owners[owner].comments
        for part, text in by_part(comment, holder, passages.get((owner, holder), {})).items():
            theirs[notebook, part] = paragraphs([theirs[notebook, part], text]) if (notebook, part) in theirs else text
    return dict(sorted(records.items()))


def _notebooks_of(assignment_id: str, students: Collection[str] | None) -> ColumnElement[bool]:
    """Picks submitted notebooks by both columns of nbgrader's index on them."""
    submissions = select(db.SUBMISSION.c.id).filter_by(assignment_id=assignment_id).correlate(None)
    if students is not None:
        submissions = submissions.where(db.SUBMISSION.c.student_id.in_(students))
    notebooks, submitted = select(db.NOTEBOOK.c.id).filter_by(assignment_id=assignment_id), db.SUBMITTED_NOTEBOOK.c
    return and_(submitted.notebook_id.in_(notebooks), submitted.assignment_id.in_(submissions))


def _rows_of(
    table: Table, assignment_id: str, students: Collection[str] | None, *columns: Any
) -> "Select[*tuple[Any, ...]]":
    """A query on grades or comments. For a whole class, one pass over the table is quickest."""
    query = select(*columns).select_from(table.join(_SUBMITTED))
    if students is None:
        return query.where(db.SUBMISSION.c.assignment_id == assignment_id)
    # nbgrader's index begins with the cell. Unless that is named, one student costs as much as the whole term.
    cells = select(db.CELL.c.id).join(db.NOTEBOOK).where(db.NOTEBOOK.c.assignment_id == assignment_id)
    owners = select(db.SUBMITTED_NOTEBOOK.c.id).where(_notebooks_of(assignment_id, students)).correlate(None)
    return query.where(table.c.cell_id.in_(cells), table.c.notebook_id.in_(owners))


def read_refusals(connection: Connection, assignment: str) -> dict[str, str]:
    return db.recall(connection, f"{REFUSED}/{assignment}") or {}


def stored_totals(connection: Connection, assignment: str, students: Collection[str] | None) -> dict[str, float]:
    """Each student's score after penalties, for those who have one."""
    if (found := connection.scalar(select(db.ASSIGNMENT.c.id).filter_by(name=assignment))) is None:
        return {}
    grade, notebook, student = db.GRADE.c, db.SUBMITTED_NOTEBOOK.c, db.SUBMISSION.c.student_id
    earned = func.sum(func.coalesce(grade.manual_score, grade.auto_score) + func.coalesce(grade.extra_credit, 0))
    query = _rows_of(db.GRADE, found, students, student, earned - func.coalesce(notebook.late_submission_penalty, 0))
    query = query.group_by(student, notebook.id, notebook.late_submission_penalty)
    totals: dict[str, float] = {}
    for name, score in connection.execute(query):
        if score is not None:
            totals[name] = totals.get(name, 0.0) + max(score, 0.0)
    return totals
