"""The one renderer of people's Markdown and outputs."""

import base64
from types import SimpleNamespace

import pytest

from autograder.reports.cells import show_cells
from autograder.reports.markup import markdown
from tests.test_feedback import Markup, text_of

DOT = base64.b64encode(b"\x89PNG a dot").decode()
ATTACKS = [
    "<script>alert(1)</script><style>p {display: none}</style><iframe src='http://localhost/'></iframe>",
    "<img src=x onerror=alert(1)> <img src='http://localhost/x.png'> ![](//localhost/x.png)",
    '<a href="javascript:alert(1)">x</a> <a href="data:text/html,x">y</a> [z](javascript:alert(1))',
    "[a](java&#115;cript&colon;alert(1)) [b](JavaScript\\:alert(1)) [c]\n\n> [c]:\n> javascript:alert(1)",
    '<div style="position:fixed" onclick="alert(1)" id="score" class="score"><form><input autofocus>',
    "<svg onload=alert(1)><math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
    '<b title="<img src=x onerror=alert(1)>">x</b> ![" onerror="alert(1)](attachment:a.png)',
]


def cell(kind, source, attachments=None, outputs=()):
    return SimpleNamespace(cell_type=kind, source=source, attachments=attachments, outputs=list(outputs))


def shown(data):
    return cell("code", "x", outputs=[{"output_type": "display_data", "data": data}])


@pytest.mark.parametrize("attack", ATTACKS)
def test_nothing_runs_or_is_fetched(attack):
    attached = {"a.png": {"image/png": DOT}}
    outputs = [shown({kind: attack}) for kind in ("text/html", "text/markdown", "image/svg+xml", "image/png")]
    page = Markup(show_cells([cell("markdown", attack, attached), cell("code", attack), *outputs]))
    assert not page.tags & {"script", "style", "iframe", "form", "input", "svg"}
    assert {name for name, _ in page.attributes} <= {"class", "alt", "src", "rel"}
    assert all(value.startswith("data:image/") for name, value in page.attributes if name == "src")
    assert ("class", "score") not in page.attributes


def test_ordinary_html_is_rendered_and_other_angle_brackets_stay():
    text = "<center>H<sub>2</sub>O<br>$x^2$</center>\n<table>\n<tr><td>**1**</td></tr>\n\nList<int>, a<b and c>d"
    page = show_cells([cell("markdown", text)])
    assert {"sub", "br", "msup", "td", "strong"} <= Markup(page).tags
    assert page.count("<table") == page.count("</table") and "List<int>, a<b and c>d" in text_of(page)


def test_a_photo_is_found_wherever_the_student_put_it(tmp_path):
    (folder := tmp_path / "theirs").mkdir()
    for path in (folder / "my page.JPG", tmp_path / "classmate.png"):
        path.write_bytes(base64.b64decode(DOT))
    attached = {"a b.png": {"image/png": [DOT[:4] + "\n", DOT[4:]]}}
    sources = ["attachment:a%20b.png", "my%20page.JPG", f"data:image/png;base64,{DOT}"]
    text = " ".join(f'![]({each}) <img width="50%" src="{each}"/>' for each in sources)
    assert show_cells([cell("markdown", text, attached)], folder).count(DOT) == 6
    page = show_cells([cell("markdown", f"![](../classmate.png) ![]({tmp_path}/classmate.png) ![](gone.png)")], folder)
    assert DOT not in page and page.count("cannot be shown") == 3


def test_one_photo_cannot_fill_a_disk():
    page = show_cells([cell("markdown", "![](attachment:a)" * 200, {"a": {"image/png": "A" * 2**20}})])
    assert 2**20 < len(page) < 50 * 2**20 and "cannot be shown" in page


def test_endless_markdown_is_shown_as_it_was_typed():
    page = show_cells([cell("markdown", "**a** " + "b" * 60_000)] * 8)
    assert page.count("<strong>") == 6 and page.count("**a**") == 2 and "more characters are not shown" in page


def test_outputs_are_shown_as_a_notebook_shows_them():
    error = {"output_type": "error", "ename": "KeyError", "evalue": "1", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 1"]}
    progress = {"output_type": "stream", "name": "stdout", "text": ["10%\r", "100%\n"]}
    table = shown({"text/html": "<style>td {}</style><table><tr><td>7</td></tr></table>", "text/plain": "frame"})
    plot = shown({"text/html": "<div><script>draw()</script></div>", "text/plain": "a plot"})
    assert text_of(show_cells([cell("code", "f()", outputs=[progress, error]), table, plot])) == (
        "f()100%KeyError: 1x7xa plot"
    )


@pytest.mark.parametrize(
    "comment",
    ["Use x**2 + y**2, not 2*x*y.", "Define __init__ and __repr__.", "It costs $5, or $10 for two.", "f(x)**-1, g**.5"],
)
def test_a_comment_keeps_its_code_and_prices(comment):
    assert text_of(markdown(comment)) == comment


def test_a_comment_still_has_emphasis_and_mathematics():
    page = markdown("**Good**, *but* $5 is not $2x^2$.\nSee List<int>.")
    assert {"strong", "em", "msup", "br"} <= Markup(page).tags and "$5 is not" in page and "List<int>" in text_of(page)
