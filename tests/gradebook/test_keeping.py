"""The gradebook holds what it should, and changes only when it should."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.api import Gradebook

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.course.files import write_whole
from autograder.gradebook.book import current_records, reading
from autograder.grading.classroom import Options
from autograder.grading.engine import LocalEngine, warm_sandbox
from autograder.integrations import pipeline
from autograder.integrations.nbgrader.plugin import generate_release
from autograder.reports.answers import ClassWork
from autograder.reports.class_page import write_report
from tests import courses
from tests.gradebook.books import contents, exported, exported_totals, mark

TRIPLE = courses.solution("triple", "x", "return 3 * x")


def cells(test="assert triple(2) == 6", points=4, essay=3):
    return [TRIPLE, courses.graded("t", test, points=points), courses.written("essay", points=essay)]


@pytest.fixture(scope="module")
def marked_course(tmp_path_factory):
    root = courses.make_course(tmp_path_factory.mktemp("marked"), cells(), config=courses.PLUGIN)
    courses.submit(root, "ada", courses.solved(root), timestamp="2027-02-02 09:00:00 UTC")
    courses.submit(root, "leaver", courses.solved(root, triple="triple = abs"))
    courses.grade(root)
    mark(root, "ada", "essay", 3)
    mark(root, "leaver", "essay", 1, "Too short.")
    mark(root, "leaver", "t", 4)
    return root


@pytest.fixture
def root(marked_course, tmp_path):
    return shutil.copytree(marked_course, tmp_path / "course")


def test_reading_gives_current_penalties_and_leaves_the_file_as_it_was(root):
    (root / "course_config.py").write_text("due = {'hw': '2027-02-01'}\npenalty_per_day = 10")
    before = contents(root, "gradebook.db")
    write_report(ClassWork.read(Course.open(root), "hw"))
    assert exported_totals(root) == {"ada": "6.30", "leaver": "5.00"}
    assert contents(root, "gradebook.db") == before


def test_reading_makes_no_gradebook_and_adds_no_table_to_a_stock_one(root):
    for table in ("autograder_result", "autograder_state"):
        courses.query(root, f"drop table {table}")
    before = contents(root, "gradebook.db")
    assert current_records(Course.open(root), "hw")["ada"].total == 7
    assert contents(root, "gradebook.db") == before
    (root / "gradebook.db").unlink()
    with reading(Course.open(root)) as book:
        assert (book.students(), book.records("hw"), book.due_dates("hw").of("ada")) == ({}, {}, None)
    assert not (root / "gradebook.db").exists()


def test_a_newer_format_is_refused_and_a_damaged_result_is_graded_again(root):
    store = "update autograder_result set result = ? where student = 'ada'"
    courses.query(root, store, b'{"version": 3, "notebooks": "in another shape"}')
    before = contents(root, "gradebook.db")
    for command in (courses.grade, exported):
        with pytest.raises(CourseError, match=r"newer autograder graded ada.*format 3"):
            command(root)
    assert contents(root, "gradebook.db") == before
    courses.query(root, store, b'{"version": 2, "noteb')
    assert "damaged" in exported(root)["ada"]["note"]
    assert courses.grade(root).graded == ["ada"] and exported_totals(root)["ada"] == "7.00"


def test_a_removed_student_leaves_nothing_behind(root):
    courses.write_source(root, cells()[:2])  # which puts the marks on the essay aside
    courses.submit(root, "garbled", b"{")
    courses.grade(root)
    with Gradebook(f"sqlite:///{root}/gradebook.db", "plain") as book:
        book.remove_student("leaver")
    for student in ("leaver", "garbled"):
        shutil.rmtree(root / "submitted" / student)
    assert list(exported(root)) == list(ClassWork.read(Course.open(root), "hw").students) == ["ada"]
    courses.grade(root)
    assert courses.query(root, "select student from autograder_result") == [("ada",)]
    assert "Too short" not in str(courses.query(root, "select * from autograder_state"))


@pytest.mark.parametrize("second_id", ["other", ""])
def test_two_courses_in_one_database_leave_each_other_alone(root, tmp_path, second_id):
    courses.write_source(second := tmp_path / "second", [courses.graded("u", "pass")])
    courses.write_source(second, [courses.graded("u", "pass")], "lab")
    (second / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = {second_id!r}\nc.CourseDirectory.db_url = 'sqlite:///{root}/gradebook.db'\n"
        + courses.PLUGIN
    )
    for assignment in ("hw", "lab"):
        courses.submit(second, "bo", (second / f"source/{assignment}/sheet.ipynb").read_bytes(), assignment)
    before = contents(root, "gradebook.db")
    for command in (courses.grade, exported):
        with pytest.raises(CourseError, match="hw belongs to the course 'plain'"):
            command(second)
    with pytest.raises(CourseError, match="hw belongs to the course 'plain'"):
        generate_release(Course.open(second), "hw")
    assert contents(root, "gradebook.db") == before
    assert courses.grade(second, "lab").graded == ["bo"]
    courses.write_source(root, cells(), "lab")
    with pytest.raises(CourseError, match="lab belongs to the course"):
        courses.grade(root, "lab")
    courses.grade(root)
    assert exported_totals(root)["ada"] == "7.00" and exported_totals(second, "lab")["bo"] == "2.00"


def test_a_course_keeps_its_scores_under_a_new_id(root):
    (root / "course_config.py").write_text("course_id = 'next-term'")
    assert exported_totals(root)["ada"] == "7.00" and len(courses.grade(root).unchanged) == 2


@pytest.mark.parametrize(
    "renames", [{"a": "z", "b": "y", "c": "x"}, {"a": "b", "b": "c", "c": "d"}, {"a": "b", "b": "a", "c": "c"}]
)
def test_marks_follow_any_renaming_of_notebooks_with_the_same_cell_ids(tmp_path, renames):
    def write(names):
        for path in tmp_path.glob("source/hw/*"):
            path.unlink()
        for topic, name in zip(("Means", "Medians", "Modes"), names, strict=True):
            courses.write_source(tmp_path, [new_markdown_cell(f"# {topic}"), courses.written("essay")], notebook=name)

    (tmp_path / "nbgrader_config.py").write_text(courses.PLUGIN)
    write(renames)
    generate_release(Course.open(tmp_path), "hw")
    for name in renames:
        courses.submit(tmp_path, "ada", courses.solved(tmp_path, notebook=name), name=f"{name}.ipynb")
    courses.grade(tmp_path)
    for points, name in enumerate(renames, 1):
        mark(tmp_path, "ada", "essay", points, f"On {name}.", name)
    write(renames.values())
    courses.grade(tmp_path)
    record = current_records(Course.open(tmp_path), "hw")["ada"]
    assert {name: each.manual for (name, _), each in record.marks.items()} == dict(
        zip(renames.values(), (1, 2, 3), strict=True)
    )
    assert record.comments == {(now, "essay"): f"On {was}." for was, now in renames.items()}


def test_only_released_notebooks_count_under_whatever_name(root):
    source = root / "source/hw"
    shutil.copy(source / "sheet.ipynb", source / "sheet-Copy1.ipynb")
    (source / "Untitled.ipynb").write_text("not even a notebook")
    assert exported(root)["ada"]["possible"] == "7.00"
    summary = courses.grade(root)
    assert not summary.graded and "never released, so not graded: Untitled.ipynb, sheet-Copy1" in summary.warnings[-1]
    (source / "sheet-Copy1.ipynb").unlink()
    (source / "sheet.ipynb").rename(source / "week1.ipynb")
    assert Course.open(root).notebooks("hw") == ["week1"]
    (source / "Untitled.ipynb").unlink()
    shutil.rmtree(root / "release")
    assert len(courses.grade(root).graded) == 2 and exported_totals(root)["ada"] == "7.00"


def test_a_run_that_the_instructors_solution_stops_changes_nothing(root):
    courses.submit(root, "new", courses.solved(root))
    courses.write_source(root, [*cells("open('forgotten.csv')")[:2], courses.written("added")])
    before = contents(root, "gradebook.db", "autograded", "feedback")
    with pytest.raises(CourseError, match="Nobody was graded"):
        courses.grade(root)
    assert contents(root, "gradebook.db", "autograded", "feedback") == before


def test_an_interrupted_run_changes_nothing_and_the_next_takes_up_its_work(root):
    class Interrupted(LocalEngine):
        calls = 0

        def grade(self, job, files):
            self.calls += 1
            if self.calls == 2:
                raise KeyboardInterrupt
            return super().grade(job, files)

    courses.write_source(root, cells("assert triple(0) == 0", points=6))
    before, engine = contents(root, "gradebook.db", "autograded", "feedback"), Interrupted(warm_sandbox(), 1)
    with pytest.raises(KeyboardInterrupt):
        pipeline.grade(Course.open(root), "hw", Options(), engine)
    assert contents(root, "gradebook.db", "autograded", "feedback") == before
    assert len(pipeline.grade(Course.open(root), "hw", Options(), engine).graded) == 2 and engine.calls == 3
    assert courses.totals(root) == {"ada": 6, "leaver": 6} and not list(root.glob(".autograder/staged*"))


def test_writers_in_one_folder_do_not_mix_their_files(tmp_path):
    def write(name):
        for _ in range(100):
            write_whole(tmp_path / name, name.encode() * 5000)
            assert (tmp_path / name).read_bytes() == name.encode() * 5000

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, "abcd"))
    assert sorted(path.name for path in tmp_path.iterdir()) == list("abcd")


def test_marks_keep_their_share_when_a_cells_points_change(root):
    courses.write_source(root, cells(points=2, essay=6))
    summary = courses.grade(root)
    assert summary.moved == {"ada": (7, 8), "leaver": (5, 4)} and "t is now worth 2, not 4" in summary.warnings[0]
    assert exported_totals(root) == {"ada": "8.00", "leaver": "4.00"}
    courses.write_source(root, cells())
    courses.grade(root)
    assert exported_totals(root) == {"ada": "7.00", "leaver": "5.00"}


def test_marks_go_back_to_a_marker_when_stock_nbgrader_changed_the_points(root):
    (root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'plain'")
    courses.write_source(root, cells(points=2))
    generate_release(Course.open(root), "hw")
    courses.grade(root)
    assert exported_totals(root) == {"ada": "5.00", "leaver": ""}
    mark(root, "leaver", "t", 2)
    assert exported_totals(root)["leaver"] == "3.00"
