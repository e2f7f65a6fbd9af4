"""An instructor and two students go through an assignment in Chromium."""

import grp
import json
import os
import re
import stat
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from autograder.integrations.hub import environments, system
from tests.courses import cell_of, scores, solved
from tests.exchanges import wait_for
from tests.hub import week
from tests.hub.pages import PATIENCE_MS, log_in, menu, shoot
from tests.hub.real_hub import ASSIGNMENT, Hub, needs_a_machine_to_change, open_folder, put

NOTEBOOK = f"{ASSIGNMENT}/{ASSIGNMENT}.ipynb"
WRITTEN, FUNCTION = "forecast_meaning", "ar1_predictability"
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}

LOOKS_FOR_TOKENS = f"""
import os
seen = str(os.environ)
for process in ("self", os.getppid()):
    try:
        seen += open(f"/proc/{{process}}/environ").read()
    except OSError:
        pass
print("token in sight:", "JUPYTERHUB_" in seen)

def {FUNCTION}(phi, sigma2):
    return 0.0, 0.0, 0.0
"""

TRIES_EVERY_DOOR = """
import importlib.util, os, urllib.error, urllib.request
assert os.listdir(os.path.expanduser("~"))
opened = []
for path in {paths!r}:
    try:
        os.close(os.open(path, os.O_RDONLY))
        opened.append(path)
    except PermissionError:
        pass
try:
    os.rename({classmates!r}, {classmates!r} + "x")
    opened.append("rename")
except PermissionError:
    pass
if importlib.util.find_spec("autograder"):
    opened.append("import")
for url in {urls!r}:
    request = urllib.request.Request(url, headers={{"Authorization": "token " + os.environ["JUPYTERHUB_API_TOKEN"]}})
    try:
        urllib.request.urlopen(request)
        opened.append(url)
    except urllib.error.HTTPError as error:
        assert error.code in (403, 404), error
print("open doors:", opened)
"""


@pytest.fixture
def hub(chromium):
    needs_a_machine_to_change()
    with open_folder() as folder:
        hub = Hub(folder)
        access_list = os.listxattr(environments.references())
        system.run("useradd", "--create-home", hub.local)
        try:
            yield hub
            assert hub.accounts() == [hub.local]
        finally:
            system.run("userdel", "--remove", hub.local)
        for number, page in enumerate(page for context in chromium.contexts for page in context.pages):
            shoot(page, f"last-{number}")
        assert not [each for each in grp.getgrall() if hub.tag in each.gr_name]
        assert not [*Path("/home").glob(f"{hub.tag}*"), *folder.glob("hub"), *folder.glob("exchange")]
        assert {path.lstat().st_uid for path in hub.root.rglob("*")} == {0}
        assert os.listxattr(environments.references()) == access_list


def test_a_course_from_release_to_feedback(chromium, hub):
    expect.set_options(timeout=PATIENCE_MS)
    watchers_turn = hub.course.lock("watch")
    watchers_turn.acquire()  # so that at first it is formgrader's buttons that do the work
    with hub.running() as process:
        check_processes(hub, process)
        instructor, ada, bob = (log_in(chromium, hub, login) for login in (hub.instructor, hub.ada, hub.bob))
        formgrader = instructor.frame_locator("iframe[src*=formgrader]")
        press(formgrader, "td.release a", "Successfully released")
        shoot(instructor, "released")
        week.find_the_course_in_course_list(hub, instructor)
        with week.terminal(instructor) as type_in:
            type_in("command -v autograder", "staff/bin/autograder")
            week.change_password(hub, type_in)

        for student in (ada, bob):
            fetch(student)
        put(hub.ada, NOTEBOOK, json.dumps(solved(hub.root, ASSIGNMENT)))
        put(hub.bob, NOTEBOOK, json.dumps(solved(hub.root, ASSIGNMENT, **{FUNCTION: LOOKS_FOR_TOKENS})))
        explore(ada)
        for student in (ada, bob):
            submit(student, 1)
        try_every_door(hub, bob)

        grade_by_the_buttons(hub, instructor, formgrader)
        check_no_token_was_seen(hub)
        mark_written_answer(hub, instructor)
        instructor.goto(f"{hub.url}/services/{hub.course_id}/formgrader")
        press(instructor, "td.generate-feedback a", "Successfully generated feedback")
        press(instructor, "td.release-feedback a", "Successfully released feedback")
        expect(read_feedback(ada, "ada").locator("body")).to_contain_text("Say why the fan keeps widening.")

        hub.add_settings("feedback = 'at_once'")
        watchers_turn.release()
        resubmit_to_the_watcher(hub, bob)
        check_names_what_is_broken(hub)
        add_students_while_it_runs(chromium, hub)
        for context in chromium.contexts:
            context.close()
        week.close_the_terminal_and_start_again(hub)
        week.log_in_as_the_roster_spells_it(chromium, hub)
        week.use_the_hubs_groups(hub)
        week.kill_it_and_start_it_as_systemd_would(hub)
        week.log_in_again(chromium, hub)
    assert scores(hub.root, "manual_score")[hub.ada][WRITTEN] == 0.5


def check_processes(hub, process):
    started = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    services = [each for each in started if re.search(r"singleuser|autograder watch", " ".join(each.cmdline()))]
    assert [each.username() for each in services] == [f"grader-{hub.tag}"] * 2
    addresses = {link.laddr.ip for each in started for link in each.net_connections() if link.status == "LISTEN"}
    assert addresses == {"127.0.0.1"}
    assert len(set(hub.passwords().values())) == 3
    assert not any(password in hub.log.read_text() for password in hub.passwords().values())
    assert stat.S_IMODE((hub.home / "private/passwords.csv").stat().st_mode) == 0o600


def press(formgrader, button, outcome):
    formgrader.locator(button).first.click()
    expect(formgrader.locator(".modal.in")).to_be_visible()
    assert outcome in formgrader.locator(".modal.in").inner_text()
    formgrader.locator(".modal.in").get_by_role("button", name="Close").last.click()
    expect(formgrader.locator(".modal-backdrop")).to_have_count(0)


def fetch(page):
    expect(page.locator(".jp-Launcher")).to_be_visible()
    offered = menu(page, "Nbgrader", "Assignment List")
    assert [label for label in offered if label] == ["Assignment List"]
    page.get_by_role("button", name="Fetch", exact=True).click()
    expect(page.get_by_role("button", name="Submit", exact=True)).to_be_visible()


def open_and_run(page, path):
    menu(page, "File", "Open from Path")
    page.locator(".jp-Dialog input").fill(path)
    page.keyboard.press("Enter")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    menu(page, "Run", re.compile("^Run All Cells$"))


def explore(page):
    open_and_run(page, NOTEBOOK)
    expect(page.get_by_text(re.compile(r"(\d+) of \1 done"))).to_be_attached()  # the last cell has run
    page.keyboard.press("Control+f")
    page.keyboard.type('explore("ar1-entropy")')
    cell = page.locator(".jp-CodeCell", has_text='explore("ar1-entropy")')
    picture = cell.locator("img").first
    expect(picture).to_be_attached()
    page.keyboard.press("Escape")
    before = picture.get_attribute("src")
    cell.locator(".noUi-handle").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", before)
    picture.scroll_into_view_if_needed()
    expect(picture).to_be_in_viewport()
    shoot(page, "explorer")


def submit(page, count):
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#submitted_assignments_list").get_by_text(re.compile(r"\d UTC"))).to_have_count(count)


def try_every_door(hub, page):
    classmates = next(hub.inbound.glob(f"{hub.ada}+*"))
    paths = [
        hub.root / "source" / NOTEBOOK,
        hub.root / "gradebook.db",
        environments.PACKAGE / "exercises/time_series/ar1_entropy.py",
        next(hub.home.glob("staff/lib/*/site-packages/autograder/exercises/time_series/ar1_entropy.py")),
        hub.home / "private/passwords.csv",
        Path("/home", hub.ada, NOTEBOOK),
        hub.inbound,
        classmates / f"{ASSIGNMENT}.ipynb",
        hub.inbound.with_name("feedback"),
    ]
    assert all(path.exists() for path in paths)
    urls = [f"{hub.url}/services/{hub.course_id}/api/contents", f"{hub.url}/user/{hub.ada}/api/contents"]
    urls.append(f"{hub.url}/services/{hub.course_id}/formgrader/mark/{ASSIGNMENT}")
    code = TRIES_EVERY_DOOR.format(paths=list(map(str, paths)), classmates=str(classmates), urls=urls)
    put(hub.bob, "doors.ipynb", nbformat.writes(new_notebook(cells=[new_code_cell(code)], metadata=KERNEL)))
    open_and_run(page, "doors.ipynb")
    expect(page.locator(".jp-OutputArea-output")).to_have_text("open doors: []")
    other = page.context.new_page()
    assert other.goto(f"{hub.url}/services/{hub.course_id}/formgrader").status == 403
    assert other.goto(urls[-1]).status == 403
    other.close()


def grade_by_the_buttons(hub, page, formgrader):
    system.run("mkdir", "--mode=777", hub.inbound / f"{hub.ada}+{ASSIGNMENT}+2999-01-01", user=hub.bob)
    formgrader.locator("td.collect a").click()
    expect(formgrader.locator(".modal.in")).to_contain_text(f"It names {hub.ada}, but belongs to {hub.bob}.")
    shoot(page, "collected")
    page.goto(f"{hub.url}/services/{hub.course_id}/formgrader/manage_submissions/{ASSIGNMENT}")
    for student in (hub.ada, hub.bobs_id):
        press(page, f"tr:has-text('{student}') td.autograde a", "Successfully autograded")
    shoot(page, "autograded")
    found = scores(hub.root)
    assert (found[hub.ada][f"{FUNCTION}_test"], found[hub.bobs_id][f"{FUNCTION}_test"]) == (4, 0)
    source = nbformat.read(hub.root / "source" / NOTEBOOK, 4)
    tags = [cell.metadata.nbgrader for cell in source.cells if "nbgrader" in cell.metadata]
    assert found[hub.ada] == {tag.grade_id: None if tag.solution else tag.points for tag in tags if tag.grade}


def check_no_token_was_seen(hub):
    graded = nbformat.read(hub.root / "autograded" / hub.bobs_id / NOTEBOOK, 4)
    assert cell_of(graded, FUNCTION).outputs[0].text == "token in sight: False\n"


def mark_written_answer(hub, page):
    page.locator(f"tr:has-text('{hub.ada}') td.student-name a").click()
    page.get_by_role("link", name=ASSIGNMENT, exact=True).last.click()
    expect(page.locator(f"#{FUNCTION}_test")).to_have_attribute("placeholder", "4")
    with page.context.expect_page() as opened:
        page.locator(f".panel-heading:has(#{WRITTEN})").get_by_text("Model answer and rubric").click()
    expect(opened.value.locator("#marker")).to_have_value(hub.instructor)
    expect(opened.value.locator("#items .item").first).to_be_visible()
    opened.value.close()
    for field, value in ((WRITTEN, "0.5"), (f"{WRITTEN}-comment", "Say why the fan keeps widening.")):
        with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
            page.fill(f"#{field}", value)
            page.locator(f"#{field}").blur()
    shoot(page, "marking")


def read_feedback(page, name):
    menu(page, "Nbgrader", "Assignment List")
    page.get_by_role("button", name="Fetch Feedback").click()
    link = page.get_by_text("view feedback").last
    expect(link).to_be_visible()
    shoot(page, f"list-{name}")
    link.click()
    page.locator(".jp-DirListing-item", has_text=f"{ASSIGNMENT}.html").dblclick()
    feedback = page.frame_locator(".jp-HTMLViewer iframe")
    expect(feedback.locator(".score").first).to_be_visible()
    shoot(page, f"feedback-{name}")
    return feedback


def resubmit_to_the_watcher(hub, page):
    work = solved(hub.root, ASSIGNMENT)
    cell_of(work, FUNCTION).source = f"{LOOKS_FOR_TOKENS}\n{cell_of(work, FUNCTION).source}"
    put(hub.bob, NOTEBOOK, json.dumps(work))
    released = set(hub.inbound.with_name("feedback").iterdir())
    submit(page, 2)
    wait_for(lambda: set(hub.inbound.with_name("feedback").glob("*[!p].html")) - released)
    found = scores(hub.root)
    assert found[hub.bobs_id] == found[hub.ada]
    check_no_token_was_seen(hub)
    expect(read_feedback(page, "bob").locator("body")).to_contain_text("not marked yet")


def check_names_what_is_broken(hub):
    assert "No problems found" in hub.command("check").stdout
    for path in (hub.root, hub.home / "staff", Path("/home", hub.bob)):
        path.chmod(0o755)
    hub.inbound.with_name("feedback").chmod(0o777)
    python = ["--python", hub.home / "staff/bin/python", "--student", hub.ada]
    problems = hub.command("check", *python, check=False)
    assert problems.returncode == 1
    for problem in (
        f"A student can read {hub.root}.",
        "A student can import the references",
        f"other students' homes, such as /home/{hub.bob}",
        "A student can list",
        "A student can write to",
        "Students' nbgrader uses the exchange",
        "Students have the staff's extensions",
    ):
        assert problem in problems.stderr
    (hub.home / "staff").chmod(0o750)
    Path("/home", hub.bob).chmod(0o700)


def add_students_while_it_runs(chromium, hub):
    passwords, newcomer = hub.passwords(), f"{hub.tag}-cy"
    hub.enrol(newcomer, hub.local)
    assert f"--adopt {hub.local}" in hub.command("--no-start", "--yes", check=False).stderr
    assert newcomer not in hub.accounts()
    hub.command("--no-start", "--yes", "--adopt", hub.local)
    assert stat.S_IMODE(Path("/home", hub.local).stat().st_mode) == 0o700
    assert hub.passwords() == passwords | {newcomer: hub.passwords()[newcomer]}
    expect(log_in(chromium, hub, newcomer, "wrong").locator("body")).to_contain_text("Invalid username or password")
    log_in(chromium, hub, newcomer).wait_for_url(re.compile("spawn-pending|/user/"), wait_until="commit")
