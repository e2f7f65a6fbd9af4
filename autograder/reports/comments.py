"""Give, change and withdraw a group's comment and score. The students' feedback pages follow at once."""

from collections.abc import Callable

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import Writer, reading, writing
from autograder.gradebook.group_comments import GroupComment, Outcome
from autograder.gradebook.results import Item
from autograder.reports.feedback import FeedbackWriter
from autograder.reports.groups import Group


def list_comments(course: Course, assignment: str) -> list[GroupComment]:
    with reading(course) as book:
        return book.group_comments(assignment).all()


def comments_on(group: Group, comments: list[GroupComment]) -> list[GroupComment]:
    """Those that someone in the group has."""
    part, students = (group.example.notebook, group.example.item.cell), {answer.student for answer in group.answers}
    return [each for each in comments if (each.notebook, each.cell) == part and not students.isdisjoint(each.students)]


def save_comment(
    course: Course, assignment: str, group: Group | None, key: str | None, text: str, score: float | None, marker: str
) -> Outcome:
    """Without a `key` it is a new one. With a `group`, everyone in that group gets it, besides those who have it."""
    text = text.replace("\r\n", "\n").strip()
    if not text and score is None:
        raise CourseError("Write a comment first, or give a score.")

    def save(book: Writer) -> Outcome:
        comments, answers = book.group_comments(assignment), _answers(book, assignment, group) if group else {}
        chosen = key
        if chosen is None:
            assert group
            # A second click on the button is not a second comment.
            same = (each.id for each in comments_on(group, comments.all()) if (each.text, each.score) == (text, score))
            chosen = next(same, None) or comments.create(group.example.notebook, group.example.item, group.title)
        return comments.write(chosen, text, score, marker, answers)

    return _change(course, assignment, save)


def withdraw_comment(course: Course, assignment: str, key: str) -> Outcome:
    return _change(course, assignment, lambda book: book.group_comments(assignment).withdraw(key))


def in_words(done: str, outcome: Outcome) -> str:
    left = f" For {len(outcome.left)} of them, a marker's own score or wording stays." if outcome.left else ""
    return f"{done} for {len(outcome.students)}.{left} Their feedback pages are up to date."


def _change(course: Course, assignment: str, change: Callable[[Writer], Outcome]) -> Outcome:
    with course.grading_lock(assignment):
        with writing(course) as book:
            outcome = change(book)
            records = book.settle(assignment, outcome.students)
        feedback = FeedbackWriter(course, assignment)
        for record in records.values():
            feedback.write(record)
    return outcome


def _answers(book: Writer, assignment: str, group: Group) -> dict[str, Item]:
    """By owner, provided that each is still the answer that the marker read."""
    records, answers = book.records(assignment, [answer.student for answer in group.answers]), {}
    for answer in group.answers:
        record = records.get(answer.student)
        if not (record and record.result and (answer.notebook, answer.item) in record.result.items):
            raise CourseError("Nothing was saved: new work from someone in this group has been graded. Reopen this.")
        answers[record.notebook_ids[answer.notebook]] = answer.item
    return answers
