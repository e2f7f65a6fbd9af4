"""The feedback page: one self-contained file for each notebook, made from the gradebook alone."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec
from nbgrader.converters import GenerateFeedback

from autograder.course.course import Course
from autograder.course.files import SECRET, replace_folder
from autograder.gradebook.advice import Advice
from autograder.gradebook.lateness import clock
from autograder.gradebook.read import Mark, Record
from autograder.gradebook.results import Item, NotebookResult
from autograder.reports.chart import chart
from autograder.reports.labels import giving_way, read_labels, stock_feedback_may_follow, with_stand_ins
from autograder.reports.markup import environment

_STAMPED = "<!doctype html><!-- {} -->\n"


@dataclass
class MarkedItem:
    item: Item
    mark: Mark
    comments: list[str]
    advice: Advice | None


@dataclass
class Section:
    title: str
    parts: list[MarkedItem] = field(default_factory=list)

    @property
    def earned(self) -> float:
        return sum(part.mark.points or 0 for part in self.parts)

    @property
    def possible(self) -> float:
        return sum(part.mark.max_points for part in self.parts if part.mark.points is not None)

    @property
    def unmarked(self) -> float:
        return sum(part.mark.max_points for part in self.parts if part.mark.points is None)


class FeedbackWriter:
    def __init__(self, course: Course, assignment: str, force: bool = False) -> None:
        self._course = course
        self._assignment = assignment
        self._force = force
        self._notebooks = course.notebooks(assignment)
        self._mode = course.file_mode(GenerateFeedback, 644)
        self._gives_way = stock_feedback_may_follow(course)

    def write(self, record: Record) -> None:
        """Pages that already show this record are left alone."""
        if record.result is None:
            return
        folder = self._course.path("feedback", self._assignment, record.student)
        shown = (sorted(record.marks.items()), sorted(record.comments.items()), record.penalties, record.due)
        state = (
            _design_digest(),
            msgspec.json.encode(record.result),
            self._gives_way,
            record.refused,
            msgspec.json.encode(record.advice and list(record.advice.items())),
            record.timestamp,
            shown,
            record.seconds_late,
            self._course.settings.timezone,
        )
        stamp = _STAMPED.format(hashlib.sha256(ascii(state).encode()).hexdigest()).encode()
        if not self._force and all(_begins_with(f"{folder}/{name}.html", stamp) for name in self._notebooks):
            return
        pages = {name: stamp + page for name, page in self.pages(record).items()}
        submitted = self._course.path("submitted", self._assignment, record.student)
        files = self._labels(record, submitted)
        if (submitted / SECRET).exists():
            # Students' nbgrader asks the exchange for a page under each name that they handed in.
            names = {notebook.file: notebook.name for notebook in record.result.notebooks if notebook.name in pages}
            for path in submitted.glob("*.ipynb"):
                files[f"{path.stem}.html"] = pages[names.get(path.name, self._notebooks[0])]
        files |= {f"{name}.html": page for name, page in pages.items()}
        replace_folder(folder, files, self._mode, self._course.directory.groupshared)

    def pages(self, record: Record) -> dict[str, bytes]:
        """By notebook. The same record always gives the same bytes, by which Canvas is known to have them."""
        found = {notebook.name: notebook for notebook in record.result.notebooks} if record.result else {}
        if record.held:  # its marks and comments are on earlier work, and may not have been released
            found, record = {}, Record(record.student, refused=record.held)
        notebooks = (found.get(name) or NotebookResult(name, []) for name in self._notebooks)
        return {notebook.name: self._render(record, notebook).encode(errors="replace") for notebook in notebooks}

    def _labels(self, record: Record, submitted: Path) -> dict[str, bytes]:
        """Those of the work that the page describes. Newer work may have been collected and not yet graded."""
        if record.held:
            return with_stand_ins(read_labels(submitted))
        autograded = self._course.path("autograded", self._assignment, record.student)
        labels = with_stand_ins(read_labels(autograded if autograded.is_dir() else submitted))
        return giving_way(self._course, autograded, labels) if self._gives_way else labels

    def _render(self, record: Record, notebook: NotebookResult) -> str:
        comments = {cell: text for (name, cell), text in record.comments.items() if name == notebook.name}
        sections: dict[str, Section] = {}
        for item in notebook.items:
            mark = record.marks.get((notebook.name, item.cell))
            theirs = [comments.pop(cell) for cell in (*item.answer_cells, item.cell) if cell in comments]
            advice = (record.advice or {}).get((notebook.name, item.cell))
            if mark and (mark.max_points or theirs or item.status != "correct"):
                sections.setdefault(item.exercise, Section(item.title)).parts.append(
                    MarkedItem(item, mark, theirs, advice)
                )
        times = (record.timestamp, record.due)
        submitted, due = (each and clock(self._course.settings, each) for each in times)
        return (
            environment()
            .get_template("feedback.html")
            .render(
                assignment=self._assignment,
                notebook=notebook,
                record=record,
                sections=list(sections.values()),
                whole=Section("", [part for section in sections.values() for part in section.parts]),
                penalty=record.penalties.get(notebook.name) or 0,
                other_comments=comments,
                submitted=submitted,
                due=due,
                chart=chart,
            )
        )


def _begins_with(path: str, stamp: bytes) -> bool:
    with suppress(FileNotFoundError), open(path, "rb", buffering=0) as file:
        return os.read(file.fileno(), len(stamp)) == stamp
    return False


@cache
def _design_digest() -> str:
    templates = Path(__file__).parent / "templates"
    return hashlib.sha256(
        b"".join((templates / name).read_bytes() for name in ("feedback.html", "advice.html", "page.css"))
    ).hexdigest()
