"""One comment for a whole group, kept where formgrader keeps a marker's own."""

from collections.abc import Callable, Sequence

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import writing
from autograder.gradebook.read import Record
from autograder.reports.answers import Answer
from autograder.reports.feedback import FeedbackWriter

_BREAK = "\n\n"


def add_comment(course: Course, assignment: str, answers: Sequence[Answer], text: str) -> list[str]:
    """Put it below what each marker wrote, once. Returns the students whose comment changed."""
    paragraph = _paragraph(text)

    def added(old: str) -> str:
        return old if paragraph in f"{_BREAK}{old}{_BREAK}" else _BREAK.join(filter(None, [old, text.strip()]))

    return _edit(course, assignment, answers, added)


def remove_comment(course: Course, assignment: str, answers: Sequence[Answer], text: str) -> list[str]:
    """Take out exactly this text, and leave the rest of each comment."""
    paragraph = _paragraph(text)

    def removed(old: str) -> str:
        return f"{_BREAK}{old}{_BREAK}".replace(paragraph, _BREAK, 1)[len(_BREAK) : -len(_BREAK)]

    return _edit(course, assignment, answers, removed)


def _paragraph(text: str) -> str:
    if not text.strip():
        raise CourseError("Write a comment first.")
    return f"{_BREAK}{text.strip()}{_BREAK}"


def _edit(course: Course, assignment: str, answers: Sequence[Answer], edit: Callable[[str], str]) -> list[str]:
    """`answers` are all to the same part."""
    notebook, item = answers[0].notebook, answers[0].item
    students = [answer.student for answer in answers]
    with course.grading_lock(assignment):
        with writing(course) as book:
            records = book.records(assignment, students)
            if stale := [answer.student for answer in answers if not _still_stands(answer, records)]:
                raise CourseError(f"Nothing was saved: new work by {', '.join(stale)} has been graded. Reopen this.")
            changed = book.edit_comments(records.values(), (notebook, item.answer_cells[-1]), edit)
            records = book.settle(assignment, students)
        feedback = FeedbackWriter(course, assignment)
        for record in records.values():
            feedback.write(record)
    return changed


def _still_stands(answer: Answer, records: dict[str, Record]) -> bool:
    result = records[answer.student].result if answer.student in records else None
    return bool(result and (answer.notebook, answer.item) in result.items)
