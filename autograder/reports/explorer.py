"""The class report in a notebook: read a group's code, and write one comment for all of it."""

import getpass
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from markupsafe import escape

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import current_records
from autograder.gradebook.group_comments import Outcome
from autograder.reports.analysis import Analysis
from autograder.reports.answers import ClassWork
from autograder.reports.comments import in_words, list_comments, save_comment, withdraw_comment
from autograder.reports.markup import environment


def explore_class(assignment: str, course: str | Path = ".") -> "ClassExplorer":
    """Show it as the last line of a cell. `course` is the course's folder."""
    return ClassExplorer(ClassWork.read(Course.open(Path(course).expanduser()), assignment))


class ClassExplorer(widgets.VBox):  # type: ignore[misc]
    def __init__(self, work: ClassWork) -> None:
        self._work = work
        self._template = environment().get_template("explorer.html")
        exercises = [(each.title, each) for each in Analysis(work).exercises if any(p.groups for p in each.parts)]
        if not exercises:
            super().__init__([widgets.HTML("No wrong answers are recorded. <code>autograder grade</code> finds them.")])
            return
        wide = {"width": "auto"}
        self.exercise = widgets.Dropdown(options=exercises, description="Exercise", layout=wide)
        self.group = widgets.Select(description="Group", rows=7, layout=wide)
        self.student = widgets.Dropdown(description="Student", layout=wide)
        self.view = widgets.HTML(description=" ", layout=wide)
        advice = "For everyone in the group. Markdown and $mathematics$ work."
        self.comment = widgets.Textarea(description="Comment", placeholder=advice, rows=3, layout=wide)
        self.add = widgets.Button(button_style="primary", layout=wide)
        self.remove = widgets.Button(description="Take it back", tooltip="Withdraw it from everyone who has it")
        self.given = widgets.Dropdown(description="Given so far", layout=wide)
        self.wording = widgets.Textarea(description="Its words", rows=2, layout=wide)
        self.change = widgets.Button(description="Save the words")
        self.status = widgets.HTML()
        indented = {"margin": "0 0 12px 88px"}
        rows = [self.exercise, self.group, self.student, self.view, self.comment]
        rows += [widgets.HBox([self.add, self.status], layout=indented), self.given, self.wording]
        rows += [widgets.HBox([self.change, self.remove], layout=indented)]
        super().__init__(rows, layout={"max_width": "60rem"})

        self.exercise.observe(self._list_groups, "value")
        self.group.observe(self._list_students, "value")
        self.student.observe(self._show_answer, "value")
        self.given.observe(self._show_comment, "value")
        self.add.on_click(partial(self._save, self._add, "Added"))
        self.change.on_click(partial(self._save, self._change, "Changed"))
        self.remove.on_click(partial(self._save, self._remove, "Withdrawn"))
        self._list_comments()
        self._list_groups()

    def _list_groups(self, _: Any = None) -> None:
        groups = [(part, group) for part in self.exercise.value.parts for group in part.groups]
        _offer(self.group, [(f"{part.name} · {group.title} ({len(group.answers)})", group) for part, group in groups])

    def _list_students(self, _: Any = None) -> None:
        if group := self.group.value:
            _offer(self.student, [(self._work.students[answer.student].label, answer) for answer in group.answers])
            self.add.description, self.status.value = f"Comment on all {len(group.answers)}", ""

    def _show_answer(self, _: Any = None) -> None:
        if answer := self.student.value:
            theirs = self._comments.get(answer.student, {})
            cells = dict.fromkeys([*answer.item.answer_cells, answer.item.cell])
            comments = filter(None, (theirs.get((answer.notebook, cell)) for cell in cells))
            self.view.value = self._template.render(answer=answer, comments=comments)

    def _list_comments(self) -> None:
        """All of the assignment's, so that one can be withdrawn even when its group is no more."""
        course, assignment = self._work.course, self._work.assignment
        self._comments = {name: record.comments for name, record in current_records(course, assignment).items()}
        given = reversed(list_comments(course, assignment))
        _offer(
            self.given,
            [(f"{each.part} · {each.title} ({len(each.students)}): {each.text[:60]}", each) for each in given],
        )
        self.change.disabled = self.remove.disabled = self.wording.disabled = not self.given.options

    def _show_comment(self, _: Any = None) -> None:
        self.wording.value = self.given.value.text if self.given.value else ""

    def _add(self, course: Course, assignment: str) -> Outcome:
        return save_comment(course, assignment, self.group.value, None, self.comment.value, None, getpass.getuser())

    def _change(self, course: Course, assignment: str) -> Outcome:
        given = self.given.value
        return save_comment(course, assignment, None, given.id, self.wording.value, given.score, getpass.getuser())

    def _remove(self, course: Course, assignment: str) -> Outcome:
        return withdraw_comment(course, assignment, self.given.value.id)

    def _save(self, edit: Callable[[Course, str], Outcome], done: str, _: Any) -> None:
        self.status.value = "Saving…"
        try:
            outcome = edit(self._work.course, self._work.assignment)
            self._list_comments()
        except (CourseError, OSError) as error:
            self.status.value = str(escape(error))
            return
        self.status.value = in_words(done, outcome)
        self._show_answer()


def _offer(chooser: Any, options: list[tuple[str, Any]]) -> None:
    """Through no selection, since ipywidgets announces a new value only when the index moves."""
    chooser.index = None
    chooser.options = options
    chooser.index = 0 if options else None
