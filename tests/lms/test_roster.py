from typing import ClassVar

import pytest
from nbgrader.auth import BaseAuthPlugin, JupyterHubAuthPlugin

from autograder.integrations.lms.roster import load_roster
from tests.courses import query
from tests.lms.downloads import CANVAS, FRENCH_MOODLE, GERMAN_MOODLE, MOODLE, STUDENTS, saved, students

HEADER = "Student,ID,SIS User ID,SIS Login ID,Section\n"


def load(course, content):
    return load_roster(course, saved(course.root, content))


def test_canvas(course):
    done = load(course, CANVAS)
    assert students(course.root) == {
        "jnunez": ("José", "Núñez", None, "101"),
        "jdoe": ("Jan", "Doe", None, "102"),
        "JDoe": ("Jan", "Doe", None, "103"),
        "007": ("Jim", "Bond", None, "104"),
        "7": ("Eve", "=2+3", None, "105"),
    }
    assert not done.refused
    assert "'JDoe' and 'jdoe' are separate" in done.warnings[0]
    again = load(course, CANVAS)
    assert (again.unchanged, again.warnings) == (STUDENTS, [])


def test_canvas_with_names_in_two_columns_and_missing_logins(course):
    header = "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section\n"
    load(course, header + "Lee,Ann,1,S1,alee@example.edu,A\nKay,Bo,2,S2,,A\nOh,Cy,3,,,A\n")
    assert students(course.root) == {
        "alee": ("Ann", "Lee", "alee@example.edu", "1"),
        "S2": ("Bo", "Kay", None, "2"),
        "canvas3": ("Cy", "Oh", None, "3"),
    }


@pytest.mark.parametrize(
    ("sheet", "expected"), [(MOODLE, STUDENTS), (GERMAN_MOODLE, STUDENTS[:2]), (FRENCH_MOODLE, STUDENTS[:2])]
)
def test_moodle(course, sheet, expected):
    assert load(course, sheet).added == expected
    assert students(course.root)["jnunez"] == (None, "José Núñez", "jnunez@example.edu", None)


@pytest.mark.parametrize(
    "content",
    [
        "id,first_name,last_name\n007,José,Núñez\n",
        "\ufeffSurname;Given name;Username\r\nNúñez;José;007\r\n",
        'Class list,\n\nID , Name\n ="007" , "Núñez, José"\n,\n',
        "sep=;\nid;name\n007;Núñez, José",
        "id\tname\n007\tNúñez, José\n".encode("utf-16"),
        'id,name\r007,"Núñez, José"\r'.encode("windows-1252"),
        'student id,login,name\n555,007,"Núñez, José"\n555,007,"Núñez, José"\n',
    ],
)
def test_a_plain_roster_however_it_was_saved(course, content):
    assert not load(course, content).refused
    assert students(course.root) == {"007": ("José", "Núñez", None, None)}


@pytest.mark.parametrize("unsafe", ["../up", "a/b", ".hidden", "-rf", "a b", "josé", "*", "root", "x" * 33, "1.2E+11"])
def test_an_unsafe_id_is_left_out(course, unsafe):
    done = load(course, f"id\n{unsafe}\nann\n")
    assert list(students(course.root)) == ["ann"]
    assert "line 2" in done.refused[0] and "not safe" in done.refused[0]


def test_two_addresses_that_give_one_id_are_listed_until_a_roster_settles_it(course):
    sheet = MOODLE.replace("JDoe@example.edu", "jdoe@other.example")
    assert [row[:15] for row in load(course, sheet).refused] == ["line 3, Jan Doe", "line 5, Jan Doe"]
    load(course, "id,email\njan1,jdoe@example.edu\njan2,JDOE@other.example\n")
    assert load(course, sheet).updated == ["jan1", "jan2"]


def test_an_id_is_not_taken_over_by_someone_else(course):
    load(course, HEADER + "Ann,1,,ann@example.edu,A\nBob,2,,bob,A\nCy,3,,cy,A\n")
    before = students(course.root)
    done = load(course, HEADER + "Other,4,,ann@other.example,A\nOther,5,,bob,A\nBob,2,,cy,A\n")
    assert students(course.root) == before
    for refusal, reason in zip(done.refused, ["who is ann@example", "Canvas ID 2", "'bob' or 'cy'"], strict=True):
        assert reason in refusal


@pytest.mark.parametrize("spoilt", ["42", "ANN"])
def test_a_lookalike_of_a_student_is_neither_merged_nor_added(course, spoilt):
    load(course, "id\n0042\nann\n")
    assert "only in case or leading zeros" in load(course, f"id\n{spoilt}\n").refused[0]
    assert set(students(course.root)) == {"0042", "ann"}


def test_a_changed_login_keeps_the_student(course):
    load(course, HEADER + '"Lee, Ann",1,,alee,A\n')
    assert load(course, HEADER + '"Kay, Ann",1,,akay,A\n').updated == ["alee"]


def test_a_later_sheet_erases_nothing_and_says_whom_it_linked(course):
    load(course, "id,first name,last name\njnunez,José,Núñez\nabsent,Al,Gone\n")
    query(course.root, "update student set lms_user_id = 'abc'")
    done = load(course, GERMAN_MOODLE)
    assert students(course.root)["jnunez"] == ("José", "Núñez", "jnunez@example.edu", "abc")
    assert "absent" in students(course.root)
    assert done.warnings == ["Joined by the part before the @ to students who had no address: jnunez@example.edu."]


class Doorman(BaseAuthPlugin):
    """Like nbgrader's plug-in for JupyterHub, it only logs a failure."""

    admitted: ClassVar = []

    def add_student_to_course(self, student_id, course_id):
        if student_id == "new":
            self.log.error("No such user.")
        else:
            self.admitted.append((student_id, course_id))


def test_everyone_on_the_roster_goes_through_the_authenticator(course, monkeypatch):
    load(course, "id\nann\n")
    course.config.Authenticator.plugin_class = Doorman
    done = load(course, "id\nnew\nann\nbob\n")
    assert Doorman.admitted == [("ann", "plain"), ("bob", "plain")]
    assert done.without_access == {"new": "No such user."} and "new" in students(course.root)

    monkeypatch.delenv("JUPYTERHUB_USER", raising=False)
    course.config.Authenticator.plugin_class = JupyterHubAuthPlugin
    assert "formgrader's terminal" in load(course, "id\nann\n").without_access["ann"]
