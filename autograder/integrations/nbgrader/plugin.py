"""Our engine behind nbgrader's own commands and formgrader's buttons.

nbgrader's converters cannot be swapped, but each builds its exporter from the configuration before it touches a file.
Ours take that moment to replace the converter's loop. An error raised there stops the command, where one raised in a
configuration file or a hook is only logged.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor
from traitlets.config import Config

from autograder.course.assignment import load_assignment
from autograder.course.attachments import shown_in
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.course.files import KIT_FOLDER
from autograder.course.kit import ship_kit
from autograder.course.languages import other_language
from autograder.course.settings import load_settings
from autograder.gradebook.book import writing
from autograder.gradebook.database import put_scripts_on_path
from autograder.grading.classroom import Options
from autograder.integrations import pipeline
from autograder.integrations.nbgrader.current import matching, refresh_feedback, refreshing
from autograder.integrations.nbgrader.stock import run_stock
from autograder.judge.errors import ExerciseError


def configure(c: Config) -> None:
    """The one line for a course's nbgrader_config.py."""
    c.Autograde.exporter_class = f"{__name__}.Grading"
    c.GenerateFeedback.exporter_class = f"{__name__}.Feedback"
    c.GenerateAssignment.exporter_class = f"{__name__}.Releasing"
    if not isinstance(stages := c.GenerateAssignment.get("preprocessors"), list):
        stages = GenerateAssignment.preprocessors.default()
    stages = [ClearAnswers if stage is ClearSolutions else stage for stage in stages if stage is not ClearPictures]
    c.GenerateAssignment.preprocessors = [*stages, ClearPictures]
    # ngshare keeps its own.
    c.ExchangeFactory.setdefault("collect", "autograder.integrations.exchange.guarded.GuardedCollect")
    c.ExchangeFactory.setdefault("release_assignment", "autograder.integrations.exchange.release.ReleaseWithKit")
    c.ExchangeFactory.release_feedback = refreshing(c.ExchangeFactory.get("release_feedback"))
    c.ExportApp.setdefault("plugin_class", "autograder.integrations.nbgrader.current.Export")
    if "nbgrader.server_extensions.formgrader.base" in sys.modules:
        from autograder.integrations.nbgrader.formgrader import extend_formgrader

        extend_formgrader()
    put_scripts_on_path()
    beside = Path(inspect.stack(0)[1].filename).parent
    with suppress(CourseError):  # the exporters report it
        settings = load_settings(Path(c.CourseDirectory.get("root") or beside))
        if settings.course_id:
            c.CourseDirectory.course_id = settings.course_id
        if settings.exchange:
            c.Exchange.root = settings.exchange


class ClearAnswers(ClearSolutions):  # type: ignore[misc]
    """Leaves a blank to fill where the answer is a letter or typed mathematics, in place of an error."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        self._code = "\n".join(cell.source for cell in nb.cells if cell.cell_type == "code")
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        code = "\n".join(line for line in cell.source.split("\n") if not line.startswith("#")).strip()
        blank = cell.cell_type == "code" and self._blank(code)
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if blank and cell.source == self.code_stub["python"]:
            cell.source = blank
        return cell, resources

    def _blank(self, code: str) -> str | None:
        if choice := re.fullmatch(r"""(\w+) = ["'][a-z]["']""", code):
            return f'{choice[1]} = ""  # put your letter between the quotes'
        typed = re.fullmatch(r"""(\w+) = r("{3}|'{3}|"|')((?:(?!\2).)*)\2""", code, re.DOTALL)
        if not typed or not re.search(rf"""(?m)^score\(["']?{typed[1]}["']?\)""", self._code):
            return None
        if labels := re.findall(r"(?m)^([a-z][a-z0-9_]*):$", typed[3]):
            steps = "".join(f"{label}:\n\n" for label in dict.fromkeys(labels))
            return f'# Write your lines under each label.\n{typed[1]} = r"""\n{steps}"""'
        return f'{typed[1]} = r""  # put your formula between the quotes'


class ClearPictures(NbGraderPreprocessor):  # type: ignore[misc]
    """Removes the attachments that a cell no longer shows, such as a picture in a model answer."""

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        if shown := shown_in(cell.source, cell.pop("attachments", None)):
            cell["attachments"] = shown
        return cell, resources


class _TakeOver(NotebookExporter):
    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.converter = parent
        self.stock_loop: Callable[[], None] = parent.convert_notebooks
        with self._reporting():
            self.course = Course(parent.config, parent.coursedir)
        parent.convert_notebooks = self._convert_all

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (CourseError, ExerciseError, OSError) as error:
            self.converter.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def _convert_all(self) -> None:
        with self._reporting():
            pattern = self.converter.coursedir.assignment_id
            self.convert(matching(self.course.assignments(), pattern) or [self.course.require(pattern)])

    def pass_on_other_languages(self, assignments: list[str]) -> list[str]:
        """Returns the assignments that are in Python."""
        languages = {name: other_language(self.course, name) for name in assignments}
        for name in filter(languages.get, assignments):
            self.converter.log.info(
                "%s is in %s, so it goes to stock nbgrader, with no sandbox.", name, languages[name]
            )
            run_stock(self.converter, name)
        return [name for name in assignments if not languages[name]]

    def chosen(self, students: Any) -> list[str] | None:
        pattern = self.converter.coursedir.student_id
        return None if pattern == "*" else matching(students, pattern)

    def convert(self, assignments: list[str]) -> None:
        raise NotImplementedError


class Grading(_TakeOver):
    def convert(self, assignments: list[str]) -> None:
        if not (assignments := self.pass_on_other_languages(assignments)):
            return
        converter = self.converter
        self.course.config = Config(self.course.config.copy())
        self.course.config.merge(Config({Autograde.__name__: {"create_student": converter.create_student}}))
        converter.notebooks = sorted(path for paths in converter.assignments.values() for path in paths)
        converter.run_pre_convert_hook()
        for assignment in assignments:
            students = self.chosen(self.course.submitted(assignment))
            # Formgrader's button always forces, so that says nothing about the searches.
            self._grade(assignment, Options(students, converter.force, keep_searches=students is not None))
        converter.run_post_convert_hook()

    def _grade(self, assignment: str, options: Options) -> None:
        summary = pipeline.grade(self.course, assignment, options)
        for level, text in pipeline.notices(summary):
            getattr(self.converter.log, level)("%s", text)
        if summary.not_graded:
            raise NbGraderException(f"Not graded: {', '.join(summary.not_graded)}")


class Feedback(_TakeOver):
    def convert(self, assignments: list[str]) -> None:
        if not (assignments := self.pass_on_other_languages(assignments)):
            return
        self.converter.run_pre_convert_hook()
        for assignment in assignments:
            with self.course.grading_lock(assignment):
                students = self.converter.coursedir.student_id
                records = refresh_feedback(self.course, assignment, students, self.converter.force)
            stock = [record.student for record in records if record.submission_id and record.result is None]
            if stock:
                raise CourseError(f"Stock nbgrader graded {', '.join(stock)}. Autograde them again to get feedback.")
            self.converter.log.info("Feedback for %s is up to date.", assignment)
        self.converter.run_post_convert_hook()


class Releasing(_TakeOver):
    def convert(self, assignments: list[str]) -> None:
        kept = [name for name in assignments if self.course.path("release", name).exists() and not self.converter.force]
        sources = [load_assignment(self.course, name, unreleased=name not in kept) for name in assignments]
        if not self.converter.no_database:
            with writing(self.course) as book:
                for source in sources:  # first, or nbgrader refuses to add or remove a cell once work is in
                    before = book.stored_totals(source.name)
                    for note in book.synchronise(source).notes:
                        self.converter.log.warning("%s", note)
                    book.settle(source.name)
                    for student, after in book.stored_totals(source.name).items():
                        if after != before.get(student, after):
                            self.converter.log.info("%s", pipeline.score_moved(student, before[student], after))
            # It would refuse to go on while the gradebook keeps the put-aside marks of a removed notebook.
            self.converter._clean_old_notebooks = lambda assignment, student: None
        self.stock_loop()
        for source in sources:
            if source.name not in kept or not (self.course.path("release", source.name) / KIT_FOLDER).exists():
                ship_kit(self.course, source)


def generate_release(course: Course, assignment: str) -> None:
    """What `nbgrader generate_assignment --force` does."""
    course.directory.assignment_id = assignment
    converter = GenerateAssignment(course.directory, config=course.config, log=course.log)
    converter.force = True
    try:
        converter.start()
    except NbGraderException as error:
        raise CourseError(f"nbgrader could not generate {assignment}: {error}") from None
