"""`autograder mark` and formgrader's links to it, in Chromium."""

import re
import shutil
from urllib.parse import urlsplit

import pytest
import requests
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from tests import courses
from tests.courses import cell_of, feedback, grade, make_course, scores, solved, submit, tagged
from tests.exchanges import wait_for
from tests.gradebook.books import exported_totals, rows
from tests.gradebook.server import jupyter
from tests.marking.classes import comment, enrol, essay_cells, marking_server, photo

PATIENCE_MS = 90_000
LAPTOP = {"width": 1366, "height": 700}


def sit_down(chromium, address, name, row=0):
    expect.set_options(timeout=PATIENCE_MS)
    page = chromium.new_page(viewport=LAPTOP)
    page.set_default_timeout(PATIENCE_MS)
    page.goto(address)
    page.fill("#marker", name)
    page.locator("a.primary").nth(row).click()
    expect(page.locator("#marks")).to_be_visible()
    return page


def press(page, *keys):
    """Returns the answer that was on the screen."""
    owner = page.get_attribute("#answer", "data-owner")
    for key in keys:
        page.keyboard.press(key)
    return owner


def moved_on(page, owner):
    page.wait_for_function("owner => document.querySelector('#answer').dataset.owner !== owner", arg=owner)


def keys_for(earned):
    on = [str(key) for key, each in enumerate(earned, 1) if each]
    return ["f", "Enter"] if all(earned) else [*(on or "0"), "Enter"]


def test_two_markers_mark_300_from_the_keyboard_and_an_item_is_reweighted(chromium, tmp_path):
    root = make_course(tmp_path, essay_cells())
    plan = enrol(root, 300)
    grade(root)
    with marking_server(root) as (address, _):
        pages, marked = [sit_down(chromium, address, name) for name in ("Ada", "Bo")], {}
        while working := {page: found[1] for page in pages if (found := serial_on(page))}:
            owners = {}
            for page, serial in working.items():
                student = f"s{int(serial):04}"
                keys = keys_for(plan[student])
                assert student not in marked and len(keys) <= 3
                marked[student], owners[page] = page, press(page, *keys)
            for page, owner in owners.items():
                moved_on(page, owner)
        assert marked.keys() == {student for student, earned in plan.items() if earned}

        ada = pages[0]
        moved_on(ada, press(ada, "ArrowLeft"))
        ada.locator(".edit").nth(1).click()
        ada.keyboard.type("0.25\n")
        expect(ada.locator("#said")).to_have_text(f"Updated {sum(e[1] for e in plan.values() if e)} marked answers.")
        due = {s: 0 if not e else 3 if all(e) else e[0] + 0.25 * e[1] + e[2] for s, e in plan.items()}
        hers = [due[student] for student, page in marked.items() if page is ada]
        expect(ada.locator("#progress")).to_contain_text(f"Ada: {len(hers)}, mean {round(sum(hers) / len(hers), 2):g}")
        expect(ada.locator("#progress")).to_contain_text("300 of 300 done")
        wait_for(lambda: all(f"{due[s]:g}" == shown_total(root, s) for s in marked))
    assert {student: cells["essay"] or 0 for student, cells in scores(root, "manual_score").items()} == due
    assert {student: float(total) for student, total in exported_totals(root).items()} == due
    for student in marked:
        assert ("Four times as many observations" in feedback(root, student)) == plan[student][2]


def serial_on(page):
    return re.search(r"Simulated answer (\d+)", page.inner_text("#answer"))


def shown_total(root, student):
    return re.search(r"([\d.]+) (?:of|/) 3\b", re.sub(r"(?s)<style.*?</style>|<[^>]*>", "", feedback(root, student)))[1]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    cells = [*essay_cells(), *courses.plain_cells({"odds": courses.PLAIN["odds"]})]
    root = make_course(tmp_path_factory.mktemp("course"), cells, config=courses.PLUGIN)
    for student in "abc":
        submit(root, student, solved(root, essay=f"The answer of {student}.", odds=courses.wrong("odds")))
    grade(root)
    return root


@pytest.fixture
def root(original, tmp_path):
    return shutil.copytree(original, tmp_path / "course")


def given(root, cell="essay"):
    return sorted(cells[cell] for cells in scores(root, "manual_score").values() if cells[cell] is not None)


def test_no_mark_is_lost_to_a_reload_or_a_killed_server(chromium, root):
    with marking_server(root) as (address, _):
        page = sit_down(chromium, address, "Ada")
        press(page, "Enter")
        expect(page.locator("#failure")).to_contain_text("Not saved. Choose")
        moved_on(page, press(page, "1", "2", "Enter"))
        owner = press(page, "3", "c")
        page.keyboard.type("Say 1 more thing.")
        page.reload()
        expect(page.locator("#note")).to_have_value("Say 1 more thing.")
        expect(page.locator("#score")).to_have_value("1")
    assert given(root) == [2]
    assert press(page, "Enter") == owner
    expect(page.locator("#failure")).to_contain_text("Not saved. The server did not answer.")
    with marking_server(root, urlsplit(address).port):
        moved_on(page, press(page, "Enter"))
        expect(page.locator("#failure")).to_be_hidden()
        moved_on(page, press(page, "s", "2", ".", "5", "Escape", "c", "ArrowDown", "Enter"))
        assert given(root) == [1, 2, 2.5]
        assert "Say 1 more thing." in [comment(root, student) for student in "abc"]
        moved_on(page, press(page, "u"))
        assert given(root) == [1, 2]

        press(page, "f", "a", "-", ".", "5", "Tab")
        page.keyboard.type("No units\n")
        expect(page.locator("#score")).to_have_value("2.5")
        moved_on(page, press(page, "Enter"))
        assert given(root) == [1, 2, 2.5]

        page.keyboard.press("Enter")
        page.locator("a[href*=groups]").click()
        page.fill("[name=words]", "Odds are a ratio.")
        page.fill("[name=score]", "1")
        page.get_by_text("Give to all 3").click()
        expect(page.locator("#said")).to_contain_text("Saved for 3.")
        assert given(root, "odds_test") == [1, 1, 1] and "Odds are a ratio." in feedback(root, "a")
        page.get_by_role("button", name="Withdraw").click()
        expect(page.locator("#said")).to_contain_text("Withdrawn for 3.")
        assert given(root, "odds_test") == [] and "Odds are a ratio." not in feedback(root, "a")


def test_only_a_logged_in_marker_on_the_screen_itself_can_mark(root):
    with marking_server(root) as (address, _), requests.Session() as marker:
        site, screen = f"http://{urlsplit(address).netloc}", address.partition("?")[0] + "/questions/sheet/essay"
        for url in (
            f"{site}/mark",
            f"{site}/mark/hw?token=wrong",
            screen,
            f"{screen}/answers",
            f"{site}/mark/hw/groups/0",
        ):
            assert requests.get(url, allow_redirects=False).headers["Location"].startswith("/login")
        assert marker.get(address).ok
        xsrf = {"X-XSRFToken": marker.cookies["_xsrf"]}
        answer = marker.post(screen, json={"seat": "1"}, headers=xsrf).json()["answer"]
        save = {"seat": "1", "save": answer | {"choice": {"full": True}}}
        refused = [
            requests.post(screen, json=save),
            requests.post(screen, json=save, headers=xsrf, cookies={"_xsrf": marker.cookies["_xsrf"]}),
            marker.post(screen, json=save),
            marker.post(screen, json=save, headers=xsrf | {"Origin": "http://elsewhere.invalid"}),
            marker.post(screen, json={"seat": "1", "save": "everything"}, headers=xsrf),
            marker.get(f"{site}/mark/no-such-assignment"),
        ]
        assert [reply.status_code for reply in refused] == [403, 403, 403, 404, 400, 400]
        assert [
            marker.get(f"{site}/{path}", headers=xsrf).status_code for path in ("api/contents", "files/gradebook.db")
        ] == [404] * 2
        assert given(root) == []
        assert marker.post(screen, json=save, headers=xsrf).ok and given(root) == [3]


def test_a_course_that_only_stock_nbgrader_has_graded(chromium, tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\n- labelled axes (1.5)\n- a title (0.5)\n=== END MARK SCHEME ==="
    code = "### BEGIN SOLUTION\nx = 1  # 1 pt\nprint(x)  # 1 pt\n### END SOLUTION"
    cells = [
        courses.written("why"),
        tagged(new_code_cell(code), "tidy", grade=True, solution=True, points=2),
        tagged(new_markdown_cell(f"## Draw it\n\n{scheme}"), "draw", task=True, locked=True, points=2),
        new_markdown_cell("## The end"),
    ]
    root, script = make_course(tmp_path, cells), "<script>document.title = 'ran'</script>"
    script += """<img src="x" onerror="document.title = 'ran'">"""
    shows = (
        f"from IPython.display import *\ndisplay(HTML({script + '<b>A table</b>'!r}), Javascript('document.title = 1'))"
    )
    work = solved(root, why=f"As $x^2$ shows: ![](attachment:image.png) {script}", tidy=shows)
    cell_of(work, "why").attachments = photo("teal")
    picture = photo("navy")["image.png"]["image/png"]
    work.cells.insert(3, new_code_cell(f"import base64\nImage(base64.b64decode({picture!r}))"))
    submit(root, "a", work)
    submit(root, "emptied", solved(root, why=" ", tidy=""))
    courses.run(root, "nbgrader", "autograde", "hw")

    with marking_server(root) as (address, _):
        page = sit_down(chromium, address, "Ada")
        expect(page.locator("#progress")).to_contain_text("1 of 2 done")
        expect(page.locator("#answer math")).to_be_visible()
        assert page.locator("#answer img").first.evaluate("picture => picture.naturalWidth") == 320
        press(page, "n")
        expect(page.locator("#notebook")).to_contain_text("The end")
        moved_on(page, press(page, "n", "f", "Enter"))
        assert page.title() == "Marking hw"

        press(page, "Enter")
        expect(page.locator("#answer .output b")).to_have_text("A table")
        expect(page.locator("#items")).to_contain_text("print(x)")
        moved_on(page, press(page, "2", "Enter"))
        assert page.title() == "Marking hw"

        press(page, "Enter")
        expect(page.locator("#items")).to_contain_text("Labelled axes")
        for _ in range(2):
            moved_on(page, press(page, "1" if page.locator("#answer .output img").count() else "0", "Enter"))
    assert scores(root, "manual_score")["a"] == {"why": 3, "tidy": 1, "draw": 1.5}
    courses.run(root, "nbgrader", "export")
    exported = rows(root / "grades.csv", "student_id")
    assert {student: float(row["score"]) for student, row in exported.items()} == {"a": 5.5, "emptied": 0}
    courses.run(root, "nbgrader", "generate_feedback", "hw", "--student", "a")
    assert "+1.5" in feedback(root, "a")


def test_formgrader_is_one_click_from_the_screen_and_the_model_answer(chromium, root, tmp_path):
    assert not any("variances of independent" in path.read_text() for path in root.glob("autograded/*/hw/*.ipynb"))
    with jupyter(chromium, root, tmp_path / "home") as visit:
        page = visit("formgrader/gradebook/hw")
        page.get_by_text("Mark by Question").click()
        page.get_by_text("Mark 3").click()
        expect(page.locator("#marks")).to_be_visible()
        answer = page.inner_text("#answer .work")
        moved_on(page, owner := press(page, "1", "Enter"))

        page = visit(f"formgrader/submissions/{owner}/")
        expect(page.locator("#essay")).to_have_value("1")
        expect(page.locator("#essay-comment")).to_have_value(re.compile("Uses independence"))
        with page.context.expect_page() as opened:
            page.get_by_text("Model answer and rubric").first.click()
        expect(opened.value.locator("#reference")).to_contain_text("variances of independent")
        expect(opened.value.locator("#answer .work")).to_have_text(answer)
