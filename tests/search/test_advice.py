import html
import re

import pytest
from nbgrader.apps import NbGraderAPI

from autograder.course.course import Course
from autograder.gradebook.book import current_records
from autograder.grading.engine import LocalEngine
from autograder.grading.search import finding
from autograder.reports.answers import ClassWork
from autograder.reports.class_page import write_report
from tests import courses
from tests.search import questions
from tests.search.questions import QUESTIONS, SETUP, WRONG

NO_CALL_SHOWS_IT = {"queue", "shared-default"}  # a class, and a fault that needs a second call


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = courses.make_course(tmp_path_factory.mktemp("search"), questions.cells(), "c.Execute.timeout = 1")
    questions.enrol(root)
    # The same function as another student's, laid out otherwise and beside other code.
    twin = "scratch = 1\n\ndef letter(mark):  # mine\n  if mark>=90:\n    return 'A'\n  elif mark>75:\n    return 'B'\n"
    courses.submit(root, "twin", courses.solved(root, letter=twin + "  else:\n    return 'C'"))
    courses.submit(root, "right", courses.solved(root))
    assert not courses.grade(root).warnings
    return root


def advice_of(root):
    return {student: record.advice for student, record in current_records(Course.open(root), "hw").items()}


def rows_of(root):
    return {(row["student"], row["part"]): row for row in ClassWork.read(Course.open(root), "hw").rows()}


def names_after(*cells):
    names = {}
    for source in (SETUP, *(solution for _, solution, _, _ in QUESTIONS.values()), *cells):
        exec(source, names)
    return names


@pytest.mark.parametrize("student", WRONG)
def test_the_faulty_line_is_marked_and_the_fix_passes(root, student):
    question, _ = WRONG[student]
    advice = advice_of(root)[student]["sheet", f"{question}_test"]
    (faulty,) = [number for number, line in enumerate(advice.code.split("\n"), 1) if "# <-" in line]
    assert [place.first for place in advice.places] == [faulty]
    exec("\n".join(QUESTIONS[question][2:]), names_after(advice.fix.code))


@pytest.mark.parametrize("student", sorted(WRONG.keys() - NO_CALL_SHOWS_IT - {"endless"}))
def test_the_counterexample_can_be_pasted(root, student):
    question, code = WRONG[student]
    shown = advice_of(root)[student]["sheet", f"{question}_test"].counterexample

    def outcome(*cells):
        """The result and the arguments afterwards."""
        names, (function, _, arguments) = names_after(*cells), shown.call.partition("(")
        given = eval(f"(lambda *given: given)({arguments}", names)
        try:
            return repr((names[function](*given), [each for each in given if not callable(each)]))
        except TypeError as error:
            return str(error)

    assert outcome(code) != outcome() and len(shown.call) < 60 and shown.yours != shown.expected


def test_no_call_is_shown_that_would_not_fail_when_pasted(root):
    assert not any(each.counterexample for name in NO_CALL_SHOWS_IT for each in advice_of(root)[name].values())


def test_an_endless_loop_has_its_smallest_call(root):
    shown = advice_of(root)["endless"]["sheet", "digits_test"].counterexample
    assert (shown.call, shown.expected) == ("digits(10)", "1") and "does not finish" in shown.summary


def test_a_fix_keeps_the_students_own_layout(root):
    rows = [row for (student, _), row in rows_of(root).items() if student == "twin" and row["fix"]]
    assert [(row["counterexample"], row["fix"].split("\n")[:6]) for row in rows] == [
        (
            "letter(75)",
            ["scratch = 1", "", "def letter(mark):  # mine", "  if mark>=90:", "    return 'A'", "  elif mark >= 75:"],
        )
    ]
    assert not any(row["fix"] or row["counterexample"] for row in rows_of(root).values() if row["status"] == "correct")


def test_the_page_marks_the_line_and_holds_no_fix(root):
    page = html.unescape(courses.feedback(root, "misses-75"))
    assert "letter(75)" in page and "the comparison on line 4" in page and ">= 75" not in page
    assert re.findall("<mark>(.*)</mark>", page) == ["    elif mark > 75:  # <-"]
    assert "is not a power" in courses.feedback(root, "caret")


def test_the_report_groups_by_fix_and_shows_the_diff_only_to_staff(root):
    work = ClassWork.read(Course.open(root), "hw")
    page, shown_in_class = (html.unescape(write_report(work, anonymous).read_text()) for anonymous in (False, True))
    assert re.search(r'<b class="number">2</b>\s*<div><a [^>]*>Boundaries: the equal case is left out', page)
    assert "<ins>+    if total >= 20:</ins>" in page
    assert "Boundaries" in shown_in_class and "<ins>" not in shown_in_class


def test_each_program_is_searched_once_and_always_with_the_same_result(root, monkeypatch):
    tasks, perform = [], LocalEngine.perform
    monkeypatch.setattr(LocalEngine, "perform", lambda *given: tasks.append(given[2].__name__) or perform(*given))
    before, scores = advice_of(root), courses.scores(root)
    courses.grade(root)
    courses.submit(root, "late", courses.solved(root, letter=WRONG["misses-75"][1] + "\n# handed in later"))
    courses.grade(root)
    assert not tasks and advice_of(root)["late"]["sheet", "letter_test"].fix
    some = ["misses-75", "twin", "late", "by-name", "whole-table"]
    courses.grade(root, students=some, force=True)
    assert tasks.count("search") == 3
    assert advice_of(root).items() >= before.items() and courses.scores(root).items() >= scores.items()


def test_scores_and_pages_survive_a_search_that_fails(tmp_path, monkeypatch):
    root = courses.make_course(tmp_path)
    courses.submit(root, "ann", courses.solved(root, odds=courses.wrong("odds")))

    def broken(*_):
        assert courses.totals(root) == {"ann": 6}
        raise RuntimeError("lost")

    with monkeypatch.context() as patch:
        patch.setattr(LocalEngine, "perform", broken)
        (warning,) = courses.grade(root).warnings
    assert "RuntimeError('lost')" in warning and "6 / 8" in courses.feedback(root, "ann")
    assert courses.grade(root).unchanged == ["ann"] and "Expected" in courses.feedback(root, "ann")
    courses.submit(root, "ann", courses.solved(root))
    courses.grade(root)
    assert advice_of(root) == {"ann": None}


def test_after_a_correction_only_that_question_is_searched_again(tmp_path, monkeypatch):
    root = courses.make_course(tmp_path)
    courses.submit(root, "ann", courses.solved(root, odds=courses.wrong("odds"), smooth=courses.wrong("smooth")))
    courses.grade(root)
    before, searched, perform = advice_of(root), [], LocalEngine.perform
    monkeypatch.setattr(LocalEngine, "perform", lambda *given: searched.append(given[3]) or perform(*given))
    source = root / "source/hw/sheet.ipynb"
    source.write_text(source.read_text().replace("odds(0.875) - 7", "odds(0.75) - 3"))
    assert courses.grade(root).graded == ["ann"]
    assert len(searched) == 2 and searched[0].functions == ("odds",)
    assert advice_of(root) == before and len(before["ann"]) == 2


def test_a_server_tries_the_solution_once_until_the_question_changes(tmp_path, monkeypatch):
    half = ("x", "return x / 2", "", "assert half(8) == 4", "assert half(60) == 30")
    root = courses.make_course(tmp_path, courses.plain_cells({"half": half}))
    tried, try_solution = [], finding._try_solution
    monkeypatch.setattr(finding, "_try_solution", lambda *given: tried.append(1) or try_solution(*given))

    def is_told_of(solution, student, body):
        courses.submit(root, student, courses.solved(root, half=f"def half(x):\n    {body}"))
        courses.grade(root, students=[student])
        shown = advice_of(root)[student]["sheet", "half_test"].counterexample
        return repr(eval(shown.call, {"half": solution})) == shown.expected

    assert is_told_of(lambda x: x / 2, "ann", "return x - 1") and is_told_of(lambda x: x / 2, "bob", "return x + 1")
    assert len(tried) == 1
    source = root / "source/hw/sheet.ipynb"
    source.write_text(source.read_text().replace("return x / 2", "return x // 2"))
    assert is_told_of(lambda x: x // 2, "cy", "return x + 2") and len(tried) == 2


def test_the_button_runs_the_notebook_again_but_not_the_search(tmp_path, monkeypatch):
    root = courses.make_course(tmp_path, config=courses.PLUGIN)
    for student in ("ann", "bob"):
        courses.submit(root, student, courses.solved(root, odds=courses.wrong("odds")))
    tasks, perform, grade = [], LocalEngine.perform, LocalEngine.grade
    monkeypatch.setattr(LocalEngine, "perform", lambda *given: tasks.append(given[2].__name__) or perform(*given))
    monkeypatch.setattr(LocalEngine, "grade", lambda *given: tasks.append("grade") or grade(*given))
    monkeypatch.chdir(root)
    course = Course.open(root)
    for student in ("ann", "bob", "ann"):
        assert NbGraderAPI(course.directory, config=course.config).autograde("hw", student)["success"]
    assert (tasks.count("grade"), tasks.count("search")) == (3, 1)
    assert advice_of(root)["ann"] == advice_of(root)["bob"] and "Expected" in courses.feedback(root, "bob")
