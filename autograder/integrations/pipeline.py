"""Grading with feedback: the one path behind the command, nbgrader's buttons and the watcher."""

from collections.abc import Iterator
from contextlib import suppress

from autograder.course.course import Course
from autograder.gradebook.read import Record
from autograder.grading.classroom import Classroom, Options
from autograder.grading.engine import Engine, LocalEngine, warm_sandbox
from autograder.grading.old_model_answers import remove_old_model_answers
from autograder.grading.recording import Summary
from autograder.integrations.exchange.telling import update_notice
from autograder.reports.feedback import FeedbackWriter
from autograder.reports.markup import number


def grade(course: Course, assignment: str, options: Options | None = None, engine: Engine | None = None) -> Summary:
    options = options or Options()
    assignment = course.require(assignment)
    feedback = FeedbackWriter(course, assignment, options.force)
    missing: list[str] = []
    doubts: list[str] = []

    def publish(record: Record, graded: bool) -> None:
        feedback.write(record)
        doubts.extend(_doubts(record))
        if graded and record.result and not record.held:
            names = record.result.missing
            missing.extend(f"{record.student} did not hand in {name}.ipynb, which scores 0." for name in names)
        if graded:
            with suppress(PermissionError):  # a marker may have no right to the exchange; releasing feedback tells too
                update_notice(course, assignment, record)

    summary = Classroom(course, assignment, options).grade(engine or LocalEngine(warm_sandbox()), publish)
    summary.warnings += [*missing, *remove_old_model_answers(course)]
    if doubts:
        count = "1 tested part waits" if len(doubts) == 1 else f"{len(doubts)} tested parts wait"
        summary.warnings.append(f"{count} for a marker, with no score. The first is {min(doubts)}")
    return summary


def _doubts(record: Record) -> Iterator[str]:
    """The parts that the grader could not decide and that nobody has marked yet, each with the reason."""
    for notebook, item in record.result.items if record.result and not record.held else ():
        mark = record.marks.get((notebook, item.cell))
        if item.status == "manual" and item.finding and mark and mark.points is None:
            yield f"{record.student}'s {item.cell}: {item.finding.summary}"


def notices(summary: Summary) -> Iterator[tuple[str, str]]:
    """What an instructor should read, each with its level: "info", "warning" or "error"."""
    for student, repairs in sorted(summary.repaired.items()):
        yield "info", f"Repaired {student}: {' '.join(repairs)}"
    for student, (before, after) in sorted(summary.moved.items()):
        yield "info", score_moved(student, before, after)
    for warning in summary.warnings:
        yield "warning", warning
    for student, reason in sorted(summary.not_graded.items()):
        yield "error", f"Not graded, {student}: {reason}"
    counts = f"{len(summary.graded)} graded, {len(summary.unchanged)} unchanged, {len(summary.not_graded)} not graded"
    yield "info", f"{summary.assignment}: {counts}."


def score_moved(student: str, before: float, after: float) -> str:
    return f"Score moved for {student}: {number(before)} → {number(after)}"
