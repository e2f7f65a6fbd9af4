"""`autograder canvas` against the simulated site."""

import logging

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.integrations.lms.canvas import push, transport
from autograder.integrations.lms.canvas.client import CanvasCourse, read_address
from tests.courses import grade, query, solved, wrong
from tests.lms.canvas_server import TEACHER, TOKEN, canvas_site
from tests.lms.downloads import filed, students

POLICY = 'timezone = "America/New_York"\ndue = {"hw": "2027-02-01 17:00"}\npenalty_per_day = 25\n'
ON_TIME, LATE = "2027-02-01T21:59:00Z", "2027-02-01T22:01:00Z"
ADA, BOB, CY = 101, 102, 103


@pytest.fixture
def canvas(root, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    with canvas_site() as site:
        site.pauses = []
        for module in (transport, push):
            monkeypatch.setattr(module, "sleep", site.pauses.append)
        (root / "course_config.py").write_text(f"canvas = {site.address!r}\n{POLICY}")
        site.page_size = 2
        for user, login in ((ADA, "ada"), (BOB, "bob@example.edu"), (CY, "cy")):
            site.enrol(user, login, f"Doe, {login[:3].title()}")
        site.hand_in(ADA, {"sheet-1.ipynb": solved(root)}, ON_TIME)
        site.hand_in(BOB, {"sheet.ipynb": solved(root, odds=wrong("odds"))}, LATE, late=True)
        yield site


@pytest.fixture
def graded(canvas, root):
    command("pull", "hw")
    grade(root)
    return canvas


def command(*arguments, status=0, answer=None):
    done = CliRunner().invoke(app, ["canvas", *arguments], input=answer, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output


def standing(canvas):
    return {user: (canvas.score(user), len(canvas.feedback(user))) for user in canvas.users}


PUSHED = {ADA: (8, 1), BOB: (4, 1), CY: (None, 0)}


def test_pull_grade_and_push(canvas, root, caplog):
    caplog.set_level(logging.DEBUG)
    said = command("pull", "hw")
    assert "3 added" in said and "2 new" in said
    assert students(root)["bob"] == ("Bob", "Doe", "bob@example.edu", "102")
    assert set(filed(root)) == {f"{who}/{name}" for who in ("ada", "bob") for name in ("sheet.ipynb", "timestamp.txt")}
    grade(root)

    said += (shown := command("push", "hw", answer="n\n", status=1))
    assert "bob: no score → 4.00, add feedback" in shown and "(no submission): cy" in shown
    assert not canvas.changes()
    said += command("push", "hw", answer="y\n")
    assert standing(canvas) == PUSHED
    assert (root / "feedback/bob/hw/sheet.html").read_text().endswith(canvas.feedback(BOB)[0])

    canvas.requests, earlier = [], canvas.requests
    assert "2 unchanged" in command("pull", "hw")
    grade(root, force=True)
    assert "Nothing to change" in command("push", "hw")
    assert not canvas.changes() and not [each for each in canvas.requests if "download" in each.path]

    at_the_store = [each for each in earlier if str(each.port) in canvas.store_url]
    assert {each.method for each in at_the_store} == {"GET", "POST"}
    assert TOKEN not in str(at_the_store) + said + caplog.text and TOKEN[-4:] not in caplog.text
    assert not [path for path in root.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_a_correction_replaces_our_feedback_and_no_other_comment(graded, root):
    command("push", "hw", "--yes")
    ours = graded.submissions[BOB]["submission_comments"][0]["comment"]
    graded.comment(BOB, BOB, ours)  # a student quotes it
    graded.comment(BOB, TEACHER, "See me.")
    query(root, "update grade set manual_score = 1.25 where auto_score = 0")
    query(root, "update comment set manual_comment = 'Nearly.'")
    said = command("push", "hw", "--yes")
    assert "bob: 4.00 → 5.25, replace the feedback" in said and "ada: replace the feedback" in said
    assert standing(graded) == PUSHED | {BOB: (5.25, 1)}
    assert "Nearly." in graded.feedback(BOB)[0]
    assert [each["comment"] for each in graded.submissions[BOB]["submission_comments"]][:2] == [ours, "See me."]


@pytest.mark.parametrize("upload_answer", [301, 201])
def test_throttling_and_cut_connections_at_every_step_double_nothing(canvas, root, upload_answer):
    def trouble(*steps):
        for method, path in steps:
            for how in (403, 429, 502, "cut before", "cut after"):
                canvas.fail(method, path, how)

    canvas.upload_answer = upload_answer
    trouble(("GET", "users"), ("GET", "submissions$"), ("GET", "download"))
    canvas.fail("GET", r"^/\d+$", "cut midway")
    command("pull", "hw")
    grade(root)
    trouble(("POST", "files"), ("GET", "create_success"), ("PUT", "101"))
    canvas.fail("POST", "upload", "cut after")
    canvas.fail("PUT", "102", "cut midway")
    command("push", "hw", "--yes")
    assert standing(canvas) == PUSHED
    assert canvas.pauses[:5] == [1, 2, 4, 8, 16]
    query(root, "update comment set manual_comment = 'Later.'")
    trouble(("DELETE", "101"))
    command("push", "hw", "--yes")
    assert standing(canvas) == PUSHED


def test_a_push_that_gives_up_is_finished_by_the_next(graded):
    graded.fail("PUT", "102", "cut before", times=len(transport.PAUSES) + 1)
    with pytest.raises(CourseError, match="Run the command again"):
        command("push", "hw", "--yes")
    assert standing(graded) == PUSHED | {BOB: (None, 0)}
    graded.fail("PUT", "102", 401)
    assert "Canvas refused the change" in command("push", "hw", "--yes", status=1)
    assert "1 changed, 1 up to date" in command("push", "hw", "--yes")
    assert standing(graded) == PUSHED


def test_work_handed_in_again_gets_no_score_until_it_is_pulled_and_graded(graded, root):
    command("push", "hw", "--yes")
    first = graded.submissions[ADA]["attachments"]
    graded.hand_in(BOB, {"sheet-2.ipynb": solved(root)}, "2027-02-02T22:01:00Z", late=True)
    graded.hand_in(ADA, {"sheet-2.ipynb": graded.files[first[0]["id"]]["content"]}, LATE, late=True)
    assert "(handed in again since it was brought in): ada (still 8.00); bob" in command("push", "hw", "--yes")
    assert "1 replaced, 1 unchanged" in command("pull", "hw")
    assert "needs regrading" in command("push", "hw", "--yes")
    grade(root)
    command("push", "hw", "--yes")
    assert standing(graded) == PUSHED  # bob has 8 less two days, and ada's same file keeps its first time
    assert graded.submissions[BOB]["submission_comments"][0]["attempt"] == 2
    assert graded.submissions[BOB]["grade_matches_current_submission"]


def test_what_changes_while_the_plan_waits_is_not_sent(graded, root):
    pushing = push.Push(Course.open(root), CanvasCourse(graded.address, TOKEN), "hw")
    plan = pushing.plan()
    query(root, "update grade set manual_score = 1 where auto_score = 0")
    graded.submissions[ADA]["excused"] = True
    assert list(pushing.send(plan).failed) == ["ada", "bob"]
    assert not graded.changes()
    assert pushing.plan().left["excused"] == ["ada"]


def test_late_work_is_penalised_once(graded, root):
    graded.late_deduction, graded.assignment["points_possible"] = 10, 100
    said = command("push", "hw", "--yes")
    assert "no second penalty" in said and "Canvas is out of 100, not 8" in said
    assert (graded.score(ADA), graded.score(BOB)) == (100, 50)

    graded.submissions[BOB]["late"] = True
    (root / "course_config.py").write_text(f"canvas = {graded.address!r}\n")
    command("push", "hw", "--yes")
    assert graded.score(BOB) == 65
    assert "Nothing to change" in command("push", "hw")


def test_files_that_cannot_be_filed_stop_only_their_student(canvas, root):
    canvas.hand_in(ADA, {"../../../escaped": b"1", "timestamp.txt": b"2020-01-01"}, ON_TIME)
    canvas.hand_in(BOB, {"..": b"1"}, ON_TIME)
    canvas.hand_in(CY, {}, ON_TIME)
    canvas.enrol(104, "dee")
    canvas.hand_in(104, {"sheet.ipynb": b"1"}, ON_TIME)
    canvas.submissions[104]["attachments"][0]["size"] = 2**40
    said = command("pull", "hw", status=1)
    assert all(reason in said for reason in ("not a path inside", "text or a link", "submission_mb"))
    assert set(filed(root)) == {"ada/.._.._.._escaped", "ada/uploaded-timestamp.txt", "ada/timestamp.txt"}
    assert filed(root)["ada/timestamp.txt"].startswith("2027-02-01 21:59:00")


def test_the_token_goes_to_no_other_host_that_canvas_names(canvas, root):
    attachment = canvas.submissions[ADA]["attachments"][0]
    attachment["url"] = f"{canvas.store_url}/{attachment['id']}"
    command("pull", "hw")
    assert "ada/sheet.ipynb" in filed(root)
    canvas.url = canvas.store_url  # so the next page is said to be there
    with pytest.raises(CourseError, match="not given your token"):
        command("pull")
    assert TOKEN not in str([each for each in canvas.requests if str(each.port) in canvas.store_url])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Problem set 1"}, r"no assignments called 'hw'.*--column.*'Problem set 1 \(4711\)'"),
        ({"grading_type": "pass_fail"}, "does not take a score"),
        ({"published": False}, "Publish"),
        ({"group_category_id": 5}, "whole group"),
        ({"anonymize_students": True}, "anonymous grading"),
    ],
)
def test_an_assignment_that_cannot_take_the_scores(canvas, change, message):
    canvas.assignment |= change
    with pytest.raises(CourseError, match=message):
        command("push", "hw", "--yes")
    assert not canvas.changes()


@pytest.mark.parametrize(
    ("address", "token", "message"),
    [
        ("", TOKEN, "course_config.py"),
        ("{url}", TOKEN, "as your browser shows it"),
        ("{url}/courses/43", TOKEN, "refused course 43"),
        ("{url}/courses/42/assignments", "7~expired", "does not accept the token"),
        ("{url}/courses/42", "7~two\nlines", "not a Canvas token"),
        ("{url}/courses/42", "", "Set CANVAS_TOKEN"),
    ],
)
def test_a_wrong_address_or_token(canvas, root, monkeypatch, address, token, message):
    (root / "course_config.py").write_text(f"canvas = {address.format(url=canvas.url)!r}\n")
    monkeypatch.setenv("CANVAS_TOKEN", token)
    with pytest.raises(CourseError, match=message) as raised:
        command("pull")
    assert "7~" not in str(raised.value)


def test_plain_http_is_refused_for_another_machine():
    with pytest.raises(CourseError, match="https://"):
        read_address("http://canvas.example/courses/42")
