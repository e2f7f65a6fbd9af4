"""Wherever a total is shown or sent, it is the gradebook's as it is now."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect
from typer.testing import CliRunner

from autograder.cli import app
from autograder.course.course import Course
from autograder.integrations.lms.exporting import export_grades
from autograder.integrations.lms.roster import load_roster
from tests import courses
from tests.exchanges import ONE_ACCOUNT, Exchange
from tests.gradebook.books import exported_totals, rows
from tests.gradebook.server import jupyter
from tests.lms.canvas_server import TOKEN, canvas_site
from tests.lms.moodle_site import MoodleSite

CELLS = [*courses.plain_cells(), courses.written("essay", points=2)]
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,Last modified (submission),\
Last modified (grade),Feedback comments
Participant 501,Ada Doe,ada@example.edu,No submission,,10.00,Yes,-,-,
"""


def mark_essay(visit, student, points):
    page = visit(f"formgrader/manage_students/{student}/hw")
    page.get_by_role("link", name="sheet").click()
    expect(page.locator("input#odds_test")).to_have_attribute("placeholder", re.compile(r"\d"))
    with page.expect_response(lambda reply: reply.request.method == "PUT" and "/api/grade/" in reply.url):
        page.locator("input#essay").fill(str(points))
        page.locator("input#essay").blur()


def row_of(page, text):
    return page.locator("#main-table tr", has_text=text)


def test_late_marked_resubmitted_work_has_one_total_everywhere(chromium, tmp_path, monkeypatch):
    zone = ZoneInfo("Asia/Tokyo")
    due = (datetime.now(zone) - timedelta(hours=30)).replace(minute=0, second=0, microsecond=0, tzinfo=None)
    policy = f"timezone = 'Asia/Tokyo'\ndue = {{'hw': '{due}'}}\npenalty_per_day = 15\n"
    config = f"c.Exchange.root = '{tmp_path}/exchange'\n{ONE_ACCOUNT}\n{courses.PLUGIN}"
    root = courses.make_course(tmp_path / "course", CELLS, config, policy)
    exchange = Exchange(tmp_path)
    (sheet := tmp_path / "worksheet.csv").write_text(WORKSHEET)
    load_roster(Course.open(root), sheet)

    with jupyter(chromium, root, tmp_path) as visit:
        for mistakes, points in ((3, 0.5), (1, 1.5)):
            slips = {name: courses.wrong(name) for name in list(courses.PLAIN)[:mistakes]}
            exchange.submit("ada", courses.solved(root, essay=f"Worth {points}.", **slips))
            exchange.collect()
            courses.grade(root)
            assert exported_totals(root) == {"ada": ""}
            mark_essay(visit, "ada", points)

        # 6 for the code and 1.5 for the essay, less 3 for two days begun.
        for path, name in [
            ("gradebook/hw/sheet", "Submission #1"),
            ("manage_students/ada", "hw"),
            ("manage_students/ada/hw", "sheet"),
            ("manage_submissions/hw", "ada"),
        ]:
            row = row_of(page := visit(f"formgrader/{path}"), name)
            expect(row.locator(".score")).to_have_text(re.compile(r"4\.5 / 101 d \d h .*late, with a penalty of 3\."))
        expect(row.locator(".timestamp")).to_contain_text("JST")
        page.screenshot(path=tmp_path / "submissions.png")
        row.locator(".release-feedback a").click()  # with no Generate Feedback before it
        expect(page.get_by_text("Successfully released feedback")).to_be_visible()
        expect(row_of(visit("formgrader/manage_students"), "ada").locator(".score")).to_have_text("4.5 / 10")

    assert "4.5 / 10" in exchange.fetch_feedback("ada")[-1]
    assert exported_totals(root) == {"ada": "4.50"}
    courses.run(root, "nbgrader", "export")
    assert float(rows(root / "grades.csv", "student_id")["ada"]["score"]) == 4.5

    done, moodle = export_grades(Course.open(root), "hw", sheet), MoodleSite()
    moodle.upload_worksheet(done.path)
    moodle.upload_feedback(done.feedback)
    assert moodle.grades == {501: 4.5} and "4.5 / 10" in moodle.files[501]["feedback.html"]

    monkeypatch.chdir(root)
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    with canvas_site() as canvas:
        canvas.assignment["points_possible"] = 10
        canvas.enrol(101, "ada", "Doe, Ada")
        exchange.settings(f"{policy}canvas = {canvas.address!r}")
        pushed = CliRunner().invoke(app, ["canvas", "push", "hw"], input="y\n", catch_exceptions=False)
        assert canvas.score(101) == 4.5 and "4.5 / 10" in canvas.feedback(101)[0], pushed.output


def test_holds_due_dates_and_feedback_links_in_the_browser(chromium, tmp_path):
    policy = "timezone = 'America/New_York'\ndue = {'hw': '2027-02-01 17:00'}\npenalty_per_day = 50\n"
    root = courses.make_course(tmp_path / "course", CELLS, f"c.Exchange.root = '{tmp_path}'\n{courses.PLUGIN}", policy)
    courses.submit(root, "ada", courses.solved(root), timestamp="2027-02-01 21:30:00 -0500")
    courses.submit(root, "bo", courses.solved(root))
    courses.grade(root)
    courses.submit(root, "bo", b"{", name="<img src=x onerror=alert(1)>.ipynb")
    (root / "submitted/bo/hw/sheet.ipynb").unlink()
    courses.grade(root)

    def edit_due_date(date, zone=None):
        page = visit("formgrader/manage_assignments")
        row_of(page, "hw").locator(".edit a").click()
        page.locator("input.modal-duedate").fill(date)
        if zone:
            page.locator("input.modal-timezone").fill(zone)
        with page.expect_response(lambda reply: reply.request.method == "PUT"):
            page.locator("button.save").click()
        return page

    def stored():
        due = courses.query(root, "select duedate from assignment")[0][0][:16]
        return due, courses.query(root, "select max(late_submission_penalty) from submitted_notebook")[0][0]

    with jupyter(chromium, root, tmp_path) as visit:
        page = visit("formgrader/manage_submissions/hw")
        expect(row_of(page, "ada")).to_contain_text(re.compile("2027-02-01 21:30:00 EST.*3 / 104 h 30 min late"))
        expect(row_of(page, "<img src=x").locator(".status")).to_have_text("held")
        expect(row_of(page, "<img src=x")).to_contain_text(re.compile("8 / 10Held: .*for earlier work"))
        page.screenshot(path=tmp_path / "held.png")

        expect(edit_due_date("").get_by_role("alert").last).to_contain_text("set by `due` in course_config.py")
        expect(edit_due_date("2027-03-01T17:00", "Mars").locator(".autograder-error")).to_contain_text("not saved")
        page.screenshot(path=tmp_path / "refused.png")
        assert stored() == ("2027-02-01 22:00", 5)
        edit_due_date("2027-02-01T22:00", "-0500")
        assert stored() == ("2027-02-02 03:00", None)
        expect(row_of(edit_due_date("2027-06-01T17:00"), "hw")).to_contain_text("2027-06-01 17:00:00 EDT")
        page.screenshot(path=tmp_path / "due.png")
        assert "due 01 Jun 2027, 17:00 EDT from formgrader" in courses.grade(root).warnings[0]
        assert stored() == ("2027-06-01 21:00", None)

        frame = visit("lab/tree/feedback/ada/hw/sheet.html").frame_locator(".jp-HTMLViewer iframe")
        heading = frame.get_by_role("heading", name="Writing changes")
        heading.wait_for()
        expect(heading).not_to_be_in_viewport()
        frame.get_by_role("link", name="Writing changes").click()
        expect(heading).to_be_in_viewport()

        (root / "course_config.py").write_text("penalty_per_dya = 5")
        expect(visit("formgrader/manage_submissions/hw").locator(".autograder-error")).to_contain_text(
            "penalty_per_dya"
        )

    (root / "course_config.py").write_text(policy.replace("17:00", "18:00"))
    assert "from course_config.py, which was set later" in courses.grade(root).warnings[0]
    assert stored() == ("2027-02-01 23:00", 5)
