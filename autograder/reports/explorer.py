"""The class report in a notebook: read a group's code, and write one comment for all of it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from markupsafe import escape

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.book import current_records
from autograder.reports.analysis import Analysis
from autograder.reports.answers import ClassWork
from autograder.reports.comments import add_comment, remove_comment
from autograder.reports.markup import environment


def explore_class(assignment: str, course: str | Path = ".") -> "ClassExplorer":
    """Show it as the last line of a cell. `course` is the course's folder."""
    return ClassExplorer(ClassWork.read(Course.open(Path(course).expanduser()), assignment))


class ClassExplorer(widgets.VBox):  # type: ignore[misc]
    def __init__(self, work: ClassWork) -> None:
        self._work = work
        self._comments = {record.student: record.comments for record in work.graded}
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
        self.remove = widgets.Button(description="Take it back", tooltip="Remove this text from the group's comments")
        self.status = widgets.HTML()
        buttons = widgets.HBox([self.add, self.remove, self.status], layout={"margin": "0 0 0 88px"})
        rows = [self.exercise, self.group, self.student, self.view, self.comment, buttons]
        super().__init__(rows, layout={"max_width": "60rem"})

        self.exercise.observe(self._list_groups, "value")
        self.group.observe(self._list_students, "value")
        self.student.observe(self._show_answer, "value")
        self.add.on_click(partial(self._save, add_comment, "Added for"))
        self.remove.on_click(partial(self._save, remove_comment, "Removed for"))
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
            theirs = self._comments[answer.student]
            comments = filter(None, (theirs.get((answer.notebook, cell)) for cell in answer.item.answer_cells))
            self.view.value = self._template.render(answer=answer, comments=comments)

    def _save(self, edit: Callable[..., list[str]], done: str, _: Any) -> None:
        course, assignment, answers = self._work.course, self._work.assignment, self.group.value.answers
        self.status.value = "Saving…"
        try:
            changed = edit(course, assignment, answers, self.comment.value)
            self._comments = {name: record.comments for name, record in current_records(course, assignment).items()}
        except (CourseError, OSError) as error:
            self.status.value = str(escape(error))
            return
        self.status.value = f"{done} {len(changed)} of {len(answers)}. Their feedback pages are up to date."
        self._show_answer()


def _offer(chooser: Any, options: list[tuple[str, Any]]) -> None:
    """Through no selection, since ipywidgets announces a new value only when the index moves."""
    chooser.index = None
    chooser.options = options
    chooser.index = 0
