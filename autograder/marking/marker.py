"""What one marker does at one question. Each action is one transaction, and is stored before it is answered."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from msgspec import Struct

from autograder.course.errors import CourseError
from autograder.gradebook.book import Writer, writing
from autograder.gradebook.claims import Seat
from autograder.gradebook.grades import Standing
from autograder.gradebook.marks import Marked, Marks
from autograder.gradebook.read import Record
from autograder.gradebook.rubrics import Choice, Rubric, RubricItem
from autograder.marking.desk import Desk
from autograder.marking.progress import Progress
from autograder.marking.questions import Question
from autograder.marking.work import Work

LONGEST_TEXT = 20_000
_MOST_NOTES = 100


class OvertakenError(CourseError):
    """What the marker was looking at is no longer what the gradebook holds."""


class Verdict(Struct):
    """A marker's decision, with the versions of the mark and of the work that they saw."""

    owner: str
    version: str
    work: str
    choice: Choice
    note: str = ""


@dataclass
class Opened:
    number: int
    marked: Marked
    record: Record
    work: Work
    taken_by: str | None  # another marker, who has it open


@dataclass
class View:
    rubric: Rubric
    worth: float
    progress: Progress
    notes: list[str]
    answer: Opened | None
    with_others: int  # answers that need a person, and that other markers have open


class Marker:
    def __init__(self, desk: Desk, question: Question, seat: Seat, only_changed: bool = False) -> None:
        self._desk, self.question, self._seat, self._only_changed = desk, question, seat, only_changed

    def next(self, after: str | None = None) -> View:
        view = self._show(None, after)
        if view.answer is None:  # work may have come in since the answers were put in order
            self._desk.order(self.question, look_again=True)
            view = self._show(None, after)
        return view

    def open(self, owner: str) -> View:
        self._desk.order(self.question, look_again=owner not in self._desk.order(self.question))
        return self._show(owner, None)

    def work(self, owner: str) -> Work:
        with writing(self._desk.course) as book:
            student = self._marks(book).read(owner, self.question.holder).standing.student
        return self._desk.work(self.question, student)

    def keep(self, owner: str) -> None:
        """Renew the claim on an answer that is still on the screen."""
        with writing(self._desk.course) as book:
            claims = book.claims(self.question.slot.grade_id, self._seat)
            if owner not in claims.of_others():
                claims.take(owner)

    def save(self, verdict: Verdict) -> None:
        question, note = self.question, _text(verdict.note)
        if not math.isfinite(verdict.choice.adjustment):
            raise CourseError("The score must be a number.")
        with self._changing() as (book, marks, students):
            now = marks.read(verdict.owner, question.holder)
            work = self._desk.work(question, now.standing.student)
            if work.digest != verdict.work:
                raise OvertakenError(
                    "New work from this student was graded while you had it open. This is the new one."
                )
            if self._is_saved(now, verdict.choice, note):  # and the reply was lost, so it has been sent again
                return
            if now.version != verdict.version:
                who = now.standing.by if now.standing.by and not now.standing.flagged else "someone"
                raise OvertakenError(f"While you had this answer open, {who} changed its mark. This is how it stands.")
            if other := self._other_marker(book, verdict.owner):
                raise OvertakenError(f"{other} has this answer open.")
            if not {item.id for item in marks.rubric.items} >= set(verdict.choice.items):
                raise OvertakenError("The rubric in the source notebook has changed. This is the new one.")
            where = {"answer": work.text[:LONGEST_TEXT], "holder": question.holder, "part": question.slot.part}
            marks.give(now, self._seat.marker, verdict.choice, note, **where)
            students.append(now.standing.student)

    def undo(self, owner: str) -> None:
        with self._changing() as (_, marks, students):
            if not marks.undo(owner, self._seat.marker):
                raise OvertakenError("That answer or its mark has changed since you marked it.")
            students += [each.student for each in marks.grades.standings([owner]).values()]

    def set_item(self, item: RubricItem, was: RubricItem | None) -> tuple[RubricItem, int]:
        """`was` is the item as the marker saw it, or None for a new one. Returns it, and how many answers have it."""
        text = " ".join(_text(item.text).split())
        with self._changing() as (_, marks, students):
            if not text:
                raise CourseError("An item needs some words, since the student will read them.")
            if not abs(item.points) <= marks.grades.worth:
                raise CourseError(f"An item's points must be from −{marks.grades.worth:g} to {marks.grades.worth:g}.")
            if was and was not in marks.rubric.items:
                raise OvertakenError("Another marker has just changed that item. This is how it stands.")
            stored = RubricItem(was.id if was else uuid4().hex[:12], text, item.points, item.removed)
            students += marks.set_item(stored)
        return stored, len(students)

    @contextmanager
    def _changing(self) -> Iterator[tuple[Writer, Marks, list[str]]]:
        """The students who are put in the list have their penalties and their feedback brought up to date."""
        desk, students = self._desk, list[str]()
        with writing(desk.course) as book:
            yield book, self._marks(book), students
            if students:
                book.settle(desk.assignment, students)
        desk.publisher.refresh(desk.course, students)

    def _marks(self, book: Writer) -> Marks:
        marks = book.marks(self._desk.assignment, *self.question.key)
        marks.start_from(self.question.rubric)
        return marks

    def _is_saved(self, now: Marked, choice: Choice, note: str) -> bool:
        is_mine = now.standing.status == "marked" and now.standing.by == self._seat.marker
        return bool(is_mine and now.mark and (now.mark.choice, now.note) == (choice, note))

    def _other_marker(self, book: Writer, owner: str) -> str | None:
        """A marker's own other tab does not keep them from an answer that they ask for."""
        other = book.claims(self.question.slot.grade_id, self._seat).of_others().get(owner)
        return other if other != self._seat.marker else None

    def _show(self, owner: str | None, after: str | None) -> View:
        desk, question = self._desk, self.question
        order = desk.order(question)
        with writing(desk.course) as book:
            marks, claims = self._marks(book), book.claims(question.slot.grade_id, self._seat)
            standings, taken = marks.grades.standings(), claims.of_others()
            wanted = [key for key, each in standings.items() if key in order and self._wants(each)]
            if owner is None:
                start, free = order.get(after or "", 0), (key for key in wanted if key not in taken)
                owner = min(free, key=lambda key: (order[key] <= start, order[key]), default=None)
            other = self._other_marker(book, owner) if owner else None
            marked = marks.read(owner, question.holder) if owner else None
            claims.take(None if other else owner)
            student = marked.standing.student if marked else ""
            record, notes = book.records(desk.assignment, [student]).get(student), marks.notes(_MOST_NOTES)
        answer = None
        if marked and record:
            answer = Opened(order.get(marked.standing.owner, 0), marked, record, desk.work(question, student), other)
        progress = Progress.of(standings.values(), question.is_test)
        return View(marks.rubric, marks.grades.worth, progress, notes, answer, len(taken.keys() & wanted))

    def _wants(self, standing: Standing) -> bool:
        return standing.needs_person and (not self._only_changed or standing.status == "changed")


def _text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise CourseError(f"That is longer than {LONGEST_TEXT:,} characters.")
    return text.replace("\r\n", "\n").replace("\0", "").strip()
