"""What marking does to the gradebook, and what outlasts everything else that happens to a course."""

import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook import claims
from autograder.gradebook.book import current_records
from autograder.gradebook.marking_tables import TABLES
from autograder.gradebook.rubrics import RubricItem
from autograder.integrations.nbgrader.plugin import generate_release
from autograder.marking.marker import OvertakenError
from autograder.marking.overview import Overview
from autograder.marking.pages import view_as_json
from autograder.marking.similarity import in_order_of_likeness
from autograder.reports.comments import list_comments, save_comment, withdraw_comment
from tests import courses
from tests.courses import feedback, grade, graded, query, scores, solution, solved, submit, wrong
from tests.gradebook.books import exported_totals, mark
from tests.marking.classes import MODEL, Person, comment, essay, essay_cells, photo

ODDS = [
    solution("odds", "p", "return p / (1 - p)"),
    graded("even", "assert odds(0.5) == 1"),
    graded("steep", "assert odds(0.75) == 3"),
]
FIRST, SECOND = "Uses independence to add the variances", r"Reaches $\sigma^2/n$"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    root = courses.make_course(tmp_path_factory.mktemp("course"), [*essay_cells(), *ODDS])
    for number, student in enumerate("abc"):
        submit(root, student, solved(root, essay=essay([True] * 3, number), odds=wrong("odds")))
    submit(root, "blank", courses.released(root))
    submit(root, "held", b'{"cells": [')
    grade(root)
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "course")


def given(root, cell="essay"):
    return {student: cells[cell] for student, cells in scores(root, "manual_score").items() if cells[cell] is not None}


def group_of(root):
    return Overview.read(Person(root).desk).groups[0].group


def test_items_become_nbgraders_score_and_comment_and_follow_a_change(root):
    ada = Person(root)
    ada.give("a", 1, 2, note="Nearly.")
    ada.give("b", 2, adjustment=0.25)
    ada.give("c", 1, 2, 3, full=True)
    assert given(root) == {"a": 2, "b": 1.25, "c": 3}
    assert comment(root, "a") == f"- **+1** {FIRST}\n- **+1** {SECOND}\n\nNearly."
    ada.change(2, points=0.5, text="The variance")
    assert given(root) == {"a": 1.5, "b": 0.75, "c": 3}
    assert comment(root, "a") == f"- **+1** {FIRST}\n- **+0.5** The variance\n\nNearly."
    assert "The variance" in feedback(root, "b") and FIRST not in feedback(root, "b")
    assert float(exported_totals(root)["a"]) == 3.5
    ada.change(2, removed=True)
    assert (given(root)["a"], comment(root, "a"), comment(root, "b")) == (1, f"- **+1** {FIRST}\n\nNearly.", None)
    ada.change(2, removed=False)
    assert given(root)["a"] == 1.5 and "The variance" in comment(root, "a")


def test_an_edit_in_formgrader_is_respected_when_an_item_is_reweighted(root):
    ada = Person(root)
    for student in "abc":
        ada.give(student, 1, 2)
    mark(root, "a", "essay", 1.5)
    mark(root, "b", "essay", 2, comment=f"See me.\n- **+1** {FIRST}, just\n- **+1** {SECOND}")
    for points in (0.5, 0.25):  # on the way, the items come to what formgrader has
        ada.change(1, points=points)
    ada.change(2, text="The variance")
    assert given(root) == {"a": 1.5, "b": 1.25, "c": 1.25}
    assert comment(root, "b") == f"See me.\n- **+1** {FIRST}, just\n- **+1** The variance"
    view = ada.open("a")
    assert view_as_json(view, ada.marker.question)["answer"]["choice"].adjustment == 0.25
    assert [tuple(each) for each in view.progress.markers] == [("Formgrader", 1, 1.5), ("ada", 2, 1.25)]


def test_markers_get_different_answers_and_never_overwrite_each_other(root, monkeypatch):
    people = [Person(root, name) for name in ("ada", "bo", "cy", "di")]
    views = [person.marker.next() for person in people]
    assert {view.answer.record.student for view in views[:3]} == set("abc")
    assert (views[3].answer, views[3].with_others, views[3].progress.blank) == (None, 3, 1)
    ada, bo, _, di = people
    with pytest.raises(OvertakenError, match="bo has this answer open"):
        di.save(di.open(student := views[1].answer.record.student), 1)
    monkeypatch.setattr(claims, "LASTS_SECONDS", -1)
    bo.marker.keep(views[1].answer.marked.standing.owner)
    di.save(view := di.marker.next(), 1)
    di.save(view, 1)  # as when the reply was lost
    with pytest.raises(OvertakenError, match="di changed its mark"):
        bo.save(views[1], 1, 2, 3)
    assert given(root) == {student: 1}
    stale = views[0].rubric.items[0]
    di.change(1, points=2)
    with pytest.raises(OvertakenError):
        ada.marker.set_item(RubricItem("", "Other words", 1), stale)


def test_undo_puts_back_what_was_there_with_the_rubric_as_it_is_now(root):
    ada, bo = Person(root), Person(root, "bo")
    mark(root, "b", "essay", 0.5, comment="From formgrader.")
    ada.marker.undo(ada.give("b", 3))
    ada.marker.undo(ada.give("c", 3, note="Oops."))
    assert (given(root), comment(root, "b"), comment(root, "c")) == ({"b": 0.5}, "From formgrader.", None)
    assert scores(root, "needs_manual_grade")["c"]["essay"]
    ada.give("a", 1)
    owner = ada.give("a", 2, 3)
    ada.change(1, points=0.5)
    with pytest.raises(OvertakenError):
        bo.marker.undo(owner)
    ada.marker.undo(owner)
    assert (given(root)["a"], comment(root, "a")) == (0.5, f"- **+0.5** {FIRST}")


def test_a_mark_outlasts_a_regrade_and_is_queued_when_its_work_changes(root):
    ada = Person(root)
    with_photo = solved(root, essay="![](attachment:image.png)")
    courses.cell_of(with_photo, "essay").attachments = photo("red")
    submit(root, "c", with_photo)
    grade(root)
    for student in "abc":
        ada.give(student, 1, 2, note="Nearly.")
    open_on_screen = ada.open("a")
    submit(root, "a", solved(root, essay="A better answer."))
    courses.cell_of(with_photo, "essay").attachments = photo("blue")
    submit(root, "c", with_photo)
    submit(root, "late", solved(root))
    grade(root, force=True)
    with pytest.raises(OvertakenError, match="New work"):
        ada.save(open_on_screen, 3)
    assert given(root) == dict.fromkeys("abc", 2)
    assert {student for student, each in current_records(Course.open(root), "hw").items() if each.complete} == {
        "b",
        "blank",
    }
    overview = Overview.read(ada.desk)
    assert (overview.changed[0].progress.changed, list(overview.held)) == (2, ["held"])
    html = view_as_json(ada.open("a"), ada.marker.question)["html"]
    assert "A better answer." in html and "Simulated answer 0" in html
    seen = []
    while (view := ada.marker.next()).answer:
        seen.append(view.answer.record.student)
        ada.save(view, 1, 2, note="Nearly.")
    assert sorted(seen) == ["a", "c", "late"]


def test_the_rubric_follows_the_source_until_it_is_used_and_then_scales_with_the_cell(root):
    def rewrite(model, points):
        courses.write_source(root, [essay_cells()[0], courses.written("essay", model, points), *ODDS])
        grade(root)

    Person(root).marker.next()
    rewrite(MODEL.replace("four times as many observations", "the factor"), 3)
    Person(root).give("a", 3, adjustment=0.5)
    rewrite(MODEL, 6)
    assert (given(root), comment(root, "a").split("\n")[0]) == ({"a": 3}, "- **+2** The factor")
    Person(root).change(3, points=1)
    assert given(root) == {"a": 2}


def test_a_groups_comment_shows_under_its_own_test_and_comes_off_cleanly(root):
    course, words = Course.open(root), "Odds are a ratio."
    query(
        root,
        "update comment set manual_comment = ? where cell_id in (select id from base_cell where name = 'odds')",
        words,
    )
    Person(root, cell="steep").give("b", adjustment=0.5, note="Half for the idea.")
    assert save_comment(course, "hw", group_of(root), None, words, 1, "ada").left == ["b"]
    assert given(root, "steep") == {"a": 1, "b": 0.5, "c": 1}
    comments = current_records(course, "hw")["b"].comments
    assert comments == {("sheet", "odds"): words, ("sheet", "steep"): f"Half for the idea.\n\n{words}"}
    assert feedback(root, "b").index("Half for the idea") > feedback(root, "b").index("steep")

    submit(root, "a", solved(root))
    submit(root, "c", solved(root, odds=wrong("odds") + "  # still"))
    grade(root)
    (listed,) = list_comments(course, "hw")
    assert (listed.students, listed.marker, comment(root, "a", "odds")) == (("b", "c"), "ada", words)
    assert (given(root, "steep")["a"], scores(root, "needs_manual_grade")["a"]["steep"]) == (1, True)
    save_comment(course, "hw", None, listed.id, "Divide.", 1.5, "bo")
    assert comment(root, "c", "odds") == f"{words}\n\n**About `steep`:**\nDivide."
    assert given(root, "steep") == {"a": 1, "b": 0.5, "c": 1.5}
    withdraw_comment(course, "hw", listed.id)
    assert (given(root, "steep"), list_comments(course, "hw")) == ({"b": 0.5}, [])
    assert [comment(root, each, "odds") for each in "ac"] == [words, words]
    assert comment(root, "b", "odds") == f"{words}\n\n**About `steep`:**\nHalf for the idea."


@pytest.mark.parametrize(("text", "points"), [("", 1), ("Too much", 4), ("Unknown", float("nan")), ("x" * 20_001, 1)])
def test_a_bad_item_is_refused(root, text, points):
    with pytest.raises(CourseError):
        Person(root).marker.set_item(RubricItem("", text, points), None)


def test_nothing_is_left_of_a_removed_student(root):
    ada = Person(root)
    save_comment(Course.open(root), "hw", group_of(root), None, "Odds are a ratio.", None, "ada")
    ada.give("b", 1)
    owner = ada.save(ada.open("a"), 1)

    def holding(key):
        return {table for table in TABLES.tables if key in str(query(root, f"select * from {table}"))}

    assert len(holding(owner)) == 4
    courses.run(root, "nbgrader", "db", "student", "remove", "a", "--force")
    shutil.rmtree(root / "submitted/a")
    grade(root)
    assert not holding(owner) and not holding("Simulated answer 0")
    assert (given(root), list_comments(Course.open(root), "hw")[0].students) == ({"b": 1}, ("b", "c"))


def test_two_courses_in_one_database_stay_apart(root, tmp_path):
    other = tmp_path / "other"
    courses.write_source(other, [*essay_cells(), *ODDS], assignment="set1")
    config = f"c.CourseDirectory.course_id = 'other'\nc.CourseDirectory.db_url = 'sqlite:///{root}/gradebook.db'"
    (other / "nbgrader_config.py").write_text(config)
    generate_release(Course.open(other), "set1")
    submit(other, "a", solved(other, "set1"), "set1")
    ada, bo = Person(root), Person(other, "bo", assignment="set1")
    ada.give("a", 1, note="Ours.")
    grade(other, "set1")
    assert bo.marker.next().notes == []
    bo.give("a", 1)
    bo.change(1, points=2)
    assert (ada.open("a").answer.marked.standing.manual, ada.open("a").rubric.items[0].points) == (1, 1)
    shutil.copytree(root / "source/hw", other / "source/hw")
    with pytest.raises(CourseError, match="belongs to the course"):
        Person(other).marker.next()


def test_a_format_1_course_can_be_marked_and_loses_only_its_model_answers(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "upgrades/format-1-course.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "old-course"

    def by_hand():
        return query(root, "select id, manual_score from grade"), query(root, "select id, manual_comment from comment")

    def with_model_answers():
        return [path for path in root.glob("autograded/*/*/*.ipynb") if "For the marker only" in path.read_text()]

    before = by_hand()
    assert list_comments(Course.open(root), "hw") == []
    ada = Person(root)
    views = [ada.open(student) for student, each in current_records(ada.desk.course, "hw").items() if each.marks]
    assert "For the marker only" not in "".join(view.answer.work.text for view in views)
    ada.marker.undo(ada.give(views[0].answer.record.student, full=True, note="Good."))
    assert by_hand() == before

    old = {path: nbformat.read(path, 4).cells for path in with_model_answers()}
    assert old
    grade(root, "week1")  # another assignment
    assert not with_model_answers()
    for path, cells in old.items():
        assert nbformat.read(path, 4).cells == [cell for cell in cells if "For the marker only" not in cell.source]


def test_unsure_tests_tasks_and_added_cells_come_to_a_marker(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\n- no loop (1)\n=== END MARK SCHEME ==="
    task = courses.tagged(new_markdown_cell(f"Leave this cell.\n{scheme}"), "style", task=True, locked=True, points=1)
    cells = [new_markdown_cell("## Odds"), ODDS[0], graded("ends", "2 * odds(0.5)"), task, *essay_cells()]
    root = courses.make_course(tmp_path, cells)
    work = solved(root, odds="def odds(p):\n    return 9", essay="It begins here.")
    work.cells += [new_markdown_cell("It goes on here."), new_code_cell("print(6 * 7)")]
    submit(root, "a", work)
    submit(root, "b", solved(root))
    grade(root)

    def on_screen(cell):
        person = Person(root, cell=cell)
        return view_as_json(person.open("a"), person.marker.question)["html"]

    assert "It goes on here." in on_screen("essay") and "42" in on_screen("essay")
    assert "return 9" in on_screen("style") and "It begins" not in on_screen("style")
    assert "a number above its points" in on_screen("ends")
    ada = Person(root, cell="ends")
    assert [(each.question.key[1], each.progress.waiting) for each in Overview.read(ada.desk).unsure] == [("ends", 1)]
    ada.save(ada.marker.next(), adjustment=0.5, note="A constant.")
    assert (given(root, "ends"), Overview.read(ada.desk).unsure) == ({"a": 0.5}, [])
    assert "A constant." in feedback(root, "a")

    path = root / "autograded/a/hw/sheet.ipynb"
    text = path.read_text().replace('"metadata":{}', '"metadata":{"x":NaN}').replace("It begins", "\\ud83d It begins")
    path.unlink()
    assert "not in autograded/" in on_screen("essay")
    path.write_text(text)
    assert "It begins here." in on_screen("essay")


def test_similar_answers_come_together():
    kinds = [[bool(number >> bit & 1) for bit in range(3)] for number in range(8)]
    texts = {f"{number:03}": essay(kinds[number % 8], number) for number in range(80)} | {"empty": ""}
    order = [int(key) % 8 for key in in_order_of_likeness(texts) if key != "empty"]
    assert len(order) == 80
    assert sum(order[i] != order[i - 1] for i in range(1, 80)) == 7
