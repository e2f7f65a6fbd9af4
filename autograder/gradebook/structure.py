"""Keep the gradebook's notebooks and cells in step with the source, even after work is in."""

import json
from dataclasses import dataclass
from typing import Any

from nbgrader.api import new_uuid
from sqlalchemy import Connection, Table, delete, select, update

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.gradebook import database as db

_TABLES = {"GradeCell": db.GRADE_CELL, "SolutionCell": db.SOLUTION_CELL, "TaskCell": db.TASK_CELL}
_MARKED = {db.GRADE: ("GradeCell", "TaskCell"), db.COMMENT: ("SolutionCell", "TaskCell")}
_BY_HAND = {db.GRADE: ("manual_score", "extra_credit"), db.COMMENT: ("manual_comment",)}


@dataclass
class Structure:
    """The gradebook's ids for an assignment."""

    name: str
    id: str
    notebooks: dict[str, str]
    cells: dict[Table, dict[tuple[str, str], str]]  # for grades and for comments, by notebook and grade id


def synchronise(connection: Connection, course_id: str, assignment: Assignment) -> Structure:
    course_id = course_id or "default_course"
    if not connection.scalar(select(db.COURSE.c.id).where(db.COURSE.c.id == course_id)):
        connection.execute(db.COURSE.insert().values(id=course_id))
    assignment_id = _ensure(connection, db.ASSIGNMENT, {"name": assignment.name}, course_id=course_id)
    structure = Structure(assignment.name, assignment_id, {}, {table: {} for table in _MARKED})
    _follow_departed_notebooks(connection, assignment_id, assignment)
    for source_notebook in assignment.notebooks:
        kernelspec = json.dumps(source_notebook.metadata.get("kernelspec", {}))
        key = {"name": source_notebook.name, "assignment_id": assignment_id}
        notebook = structure.notebooks[source_notebook.name] = _ensure(
            connection, db.NOTEBOOK, key, kernelspec=kernelspec
        )
        _source_cells(connection, notebook, source_notebook)
        for (name, kind), cell in _cells(connection, notebook, source_notebook).items():
            for table, kinds in _MARKED.items():
                if kind in kinds:
                    structure.cells[table][source_notebook.name, name] = cell
    return structure


def _follow_departed_notebooks(connection: Connection, key: str, assignment: Assignment) -> None:
    """One that was renamed keeps its marks under the new name. One that was removed stops counting."""
    stored = connection.execute(select(db.NOTEBOOK).filter_by(assignment_id=key)).all()
    new = [each for each in assignment.notebooks if each.name not in {row.name for row in stored}]
    for row in stored:
        if row.name in {each.name for each in assignment.notebooks}:
            continue
        cells = set(connection.scalars(select(db.SOURCE_CELL.c.name).filter_by(notebook_id=row.id)))
        alike = [each for each in new if len(cells & {slot.grade_id for slot in each.slots}) > len(cells) / 2]
        if len(alike) == 1:
            new.remove(alike[0])
            connection.execute(update(db.NOTEBOOK).filter_by(id=row.id).values(name=alike[0].name))
        else:
            _cells(connection, row.id, SourceNotebook(row.name, {}, []))


def _ensure(connection: Connection, table: Table, key: dict[str, str], **values: Any) -> str:
    found = connection.scalar(select(table.c.id).filter_by(**key))
    if found is None:
        connection.execute(table.insert().values(id=(found := new_uuid()), **key, **values))
    return str(found)


def _source_cells(connection: Connection, notebook: str, source_notebook: SourceNotebook) -> None:
    table = db.SOURCE_CELL
    stored = {row.name: row._mapping for row in connection.execute(select(table).filter_by(notebook_id=notebook))}
    for slot in source_notebook.slots:
        if slot.grade_id:
            locked = slot.role != "answer" and bool(slot.tag.get("grade") or slot.tag.get("locked"))
            values = {
                "cell_type": slot.kind,
                "locked": locked,
                "source": slot.source,
                "checksum": slot.tag.get("checksum"),
            }
            if (row := stored.pop(slot.grade_id, None)) is None:
                connection.execute(table.insert().values(name=slot.grade_id, notebook_id=notebook, **values))
            elif any(row[column] != value for column, value in values.items()):
                connection.execute(update(table).filter_by(id=row["id"]).values(values))
    for row in stored.values():
        connection.execute(delete(table).filter_by(id=row["id"]))


def _cells(connection: Connection, notebook: str, source_notebook: SourceNotebook) -> dict[tuple[str, str], str]:
    wanted: dict[tuple[str, str], dict[str, Any]] = {}
    for slot in source_notebook.slots:
        for flag, kind in (("grade", "GradeCell"), ("solution", "SolutionCell"), ("task", "TaskCell")):
            if slot.tag.get(flag):
                graded = {"max_score": slot.points, "cell_type": slot.kind}
                wanted[slot.grade_id, kind] = {} if flag == "solution" else graded
    stored = {
        (row.name, row.type): row.id for row in connection.execute(select(db.CELL).filter_by(notebook_id=notebook))
    }
    for name, kind in stored.keys() - wanted.keys():
        _retire(connection, stored.pop((name, kind)), kind, f"retired/{notebook}/{name}")
    for (name, kind), values in wanted.items():
        table = _TABLES[kind]
        if (name, kind) not in stored:
            cell = stored[name, kind] = _ensure(
                connection, db.CELL, {"name": name, "notebook_id": notebook, "type": kind}
            )
            connection.execute(table.insert().values(id=cell, **values))
            _add_rows(connection, notebook, cell, kind, f"retired/{notebook}/{name}")
        elif values and not connection.scalar(select(table.c.id).filter_by(id=stored[name, kind], **values)):
            connection.execute(update(table).filter_by(id=stored[name, kind]).values(values))
    return stored


def _retire(connection: Connection, cell: str, kind: str, key: str) -> None:
    """What markers entered for a removed cell is put aside, and comes back if the cell does."""
    for table, columns in _BY_HAND.items():
        rows = connection.execute(select(table.c.notebook_id, *table.c[columns]).filter_by(cell_id=cell))
        if entered := {notebook: values for notebook, *values in rows if any(each is not None for each in values)}:
            db.remember(connection, f"{key}/{table.name}", entered)
        connection.execute(delete(table).filter_by(cell_id=cell))
    for table in (_TABLES[kind], db.CELL):
        connection.execute(delete(table).filter_by(id=cell))


def _add_rows(connection: Connection, notebook: str, cell: str, kind: str, key: str) -> None:
    submitted = connection.scalars(select(db.SUBMITTED_NOTEBOOK.c.id).filter_by(notebook_id=notebook)).all()
    for table, columns in _BY_HAND.items():
        if kind in _MARKED[table] and submitted:
            entered = db.recall(connection, f"{key}/{table.name}") or {}
            rows = [dict(zip(columns, entered.get(each, [None] * len(columns)), strict=True)) for each in submitted]
            for row, each in zip(rows, submitted, strict=True):
                row |= {"cell_id": cell, "notebook_id": each}
                if table is db.GRADE:
                    row["needs_manual_grade"] = row["manual_score"] is None
            connection.execute(table.insert(), rows)
            db.remember(connection, f"{key}/{table.name}", None)
