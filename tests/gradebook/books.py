"""What markers put into a gradebook, and what comes out of it."""

import csv

from nbgrader.api import Gradebook

from autograder.course.course import Course
from autograder.integrations.lms.exporting import export_grades


def mark(root, student, cell, points, comment=None, notebook="sheet"):
    """As formgrader does."""
    with Gradebook(f"sqlite:///{root}/gradebook.db", "plain") as book:
        grade = book.find_grade(cell, notebook, "hw", student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            book.find_comment(cell, notebook, "hw", student).manual_comment = comment
        book.db.commit()


def rows(path, key="id"):
    with open(path, encoding="utf-8-sig") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def exported(root, assignment="hw"):
    """The rows of `autograder export`, by student."""
    return rows(export_grades(Course.open(root), assignment).path)


def exported_totals(root, assignment="hw"):
    return {student: row["total"] for student, row in exported(root, assignment).items()}


def contents(root, *names):
    """Every file under these names, to tell that none has changed."""
    paths = (path for name in names for path in (root / name, *(root / name).rglob("*")))
    return {path: path.read_bytes() for path in paths if path.is_file()}
