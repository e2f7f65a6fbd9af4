"""A zero needs evidence. Where the cause may be ours, or where the student sat, it is not held against them."""

import pytest
from nbformat.v4 import new_code_cell

from autograder.course.errors import CourseError
from autograder.integrations import pipeline
from tests import courses
from tests.courses import given, graded, solution
from tests.test_feedback import text_of

ODDS = "def odds(p):\n    return p / (1 - p)"
ELSEWHERE = {
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "upload": "import google.colab.files as files\nuploaded = files.upload()\nfirst = list(uploaded)[0]",
    "extension": "%load_ext google.colab.data_table",
    "unused_package": "import not_installed as ni, operator\nni.set_theme()\noperator.neg(1)",
    "newer_library": "from math import not_here_yet, floor\nfloor(1.5)",
    "own_folder": "import os\nos.chdir('C:/Users/me/Desktop/hw')",
    "own_file": "with open('/Users/me/notes.txt') as file:\n    notes = file.read()\nprint(notes)",
    "keyboard": "name = input('Your name?'); print(f'Hello {name}')",
    "same_line": "import not_installed; import operator; operator.neg(1)",
}


def test_a_statement_that_worked_elsewhere_does_not_take_its_cell_with_it(tmp_path):
    root = courses.make_course(tmp_path)
    for student, start in ELSEWHERE.items():
        courses.submit(root, student, courses.solved(root, odds=f"{start}\n{ODDS}"))
    own_faults = {
        "own_error": f"1 / 0\n{ODDS}",
        "own_misspelling": f"import not_installed\nprnit(1)\n{ODDS}",
        "wrong_anyway": f"import not_installed\n{courses.wrong('odds')}",
        "uses_it": "import not_installed as ni\ndef odds(p):\n    return ni.odds(p)",
    }
    for student, code in own_faults.items():
        courses.submit(root, student, courses.solved(root, odds=code))
    courses.grade(root)
    assert courses.totals(root) == dict.fromkeys(ELSEWHERE, 8) | dict.fromkeys(own_faults, 6)
    pages = {student: text_of(courses.feedback(root, student)) for student in [*ELSEWHERE, *own_faults]}
    assert all("cannot run on the grader's machine" in pages[student] for student in ELSEWHERE)
    assert "from google.colab import drive cannot run" in pages["colab"] and "drive.mount" not in pages["colab"]
    assert "A cell that this needs ends in ModuleNotFoundError at import not_installed as ni" in pages["uses_it"]
    assert "A cell that this needs" not in pages["wrong_anyway"]


def test_a_test_passes_over_nothing(tmp_path):
    tests = ["open('result.txt')\npass", "%%capture\nopen('result.txt')\npass", "import mine\npass"]
    model = "open('result.txt', 'w').close(); open('mine.py', 'w').close()"
    cells = [solution("save", "", model), given("run", "save()")]
    root = courses.make_course(tmp_path, cells + [graded(f"t{n}", source) for n, source in enumerate(tests)])
    courses.submit(root, "s", courses.solved(root, save="def save(): pass"))
    courses.grade(root)
    assert courses.scores(root)["s"] == {"t0": 0, "t1": 0, "t2": 0}


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("import sqlite3\nsqlite3.connect('/no/such/folder/shop.db')\nlimit = 7", "OperationalError"),
        ("limit = int(open('forgotten.txt').read())", "FileNotFoundError"),
        ("import os\nlimit = int(os.environ['ONLY_IN_THE_LAB'])", "KeyError"),
        ("limit = 8", "AssertionError"),
    ],
)
def test_what_the_instructors_own_solution_fails_alike_goes_to_a_person(tmp_path, broken, cause):
    cells = [given("setup", broken), solution("odds", "p", "return p / (1 - p)"), graded("sound", "assert odds(0.5)")]
    root = courses.make_course(tmp_path, [*cells, graded("t", "assert odds(0.2) == 0.25\nassert odds(0.875) == limit")])
    courses.submit(root, "right", courses.solved(root))
    courses.submit(root, "wrong", courses.solved(root, odds=courses.wrong("odds")))
    courses.submit(root, "blank", courses.released(root))
    said = [text for _, text in pipeline.notices(courses.grade(root))]
    scores = courses.scores(root)
    assert scores["right"] == {"sound": 2, "t": None} and scores["wrong"]["t"] == scores["blank"]["t"] == 0
    assert courses.scores(root, "needs_manual_grade")["right"]["t"]
    assert any(text.startswith("Your own solution gets 0 of 2") and cause in text for text in said)


def test_a_course_without_model_solutions_is_graded(tmp_path):
    demonstration = given("shows_an_error", "open('no such file')")
    root = courses.make_course(
        tmp_path, [demonstration, solution("odds", "p", "pass"), graded("t", "assert odds(1) > 0")]
    )
    courses.submit(root, "right", courses.solved(root, odds="odds = abs"))
    courses.submit(root, "wrong", courses.solved(root, odds="def odds(p): return 0"))
    courses.grade(root)
    assert courses.scores(root) == {"right": {"t": 2}, "wrong": {"t": 0}}


def test_what_the_sandbox_refused_goes_to_a_person_if_the_answer_needs_it(tmp_path):
    (outside := tmp_path / "one.txt").write_text("1")
    root = courses.make_course(tmp_path / "course")
    reads = f"one = int(open('{outside}').read())"
    for student, answer in {"needs_it": ODDS.replace("1", "one"), "wrong_anyway": courses.wrong("odds")}.items():
        work = courses.solved(root, odds=answer)
        work.cells.insert(1, new_code_cell(reads))
        courses.submit(root, student, work)
    said = [text for _, text in pipeline.notices(courses.grade(root))]
    assert {student: cells["odds_test"] for student, cells in courses.scores(root).items()} == {
        "needs_it": None,
        "wrong_anyway": 0,
    }
    assert any("needs_it" in text and "a file outside" in text for text in said)


def test_nobody_is_graded_when_no_test_can_run(tmp_path):
    root = courses.make_course(
        tmp_path, courses.plain_cells({"spread": courses.PLAIN["spread"]}, "import numpyy as np")
    )
    courses.submit(root, "s", courses.solved(root))
    with pytest.raises(CourseError, match=r"Nobody was graded.*ModuleNotFoundError.*numpyy.*in cell setup"):
        courses.grade(root)
    assert courses.scores(root) == {}
