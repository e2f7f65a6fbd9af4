"""From a marker's key to the next answer on the screen, in a class of 2,000, beside formgrader's Next."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measure import Row, seconds
from tests import courses
from tests.browser import QUIET, chromium_path
from tests.gradebook.server import jupyter
from tests.marking.classes import enrol, essay_cells, marking_server

# Timed in the page: from Enter, through the save, until the next answer has been laid out and a frame has begun.
_NEXT = """() => new Promise((resolve) => {
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  press("1");
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => resolve(document.body.offsetHeight && performance.now() - start));
  }).observe(document.querySelector("#answer"), {childList: true});
  press("Enter");
})"""


def next_answer(folder: Path) -> Iterator[Row]:
    root = courses.make_course(folder / "course", essay_cells())
    enrol(root, 2000)
    courses.grade(root)
    yield from _measure(root, folder / "home")


def _measure(root: Path, home: Path) -> Iterator[Row]:
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        with marking_server(root) as (address, _):
            page = chromium.new_page()
            page.goto(address)
            opening = seconds(lambda: (page.click("a.primary"), page.wait_for_selector("#items .item")))
            times = []
            for _ in range(100):
                page.wait_for_timeout(200)  # no marker reads faster
                times.append(page.evaluate(_NEXT))
            page.locator(".edit").first.click()
            reweighting = seconds(lambda: (page.keyboard.type("0.5\n"), page.get_by_text("Updated 100").wait_for()))
            owner = page.get_attribute("#answer", "data-owner")
        with jupyter(chromium, root, home) as visit:
            page = visit(f"formgrader/submissions/{owner}/")
            peer = 1000 * statistics.median(seconds(lambda: _formgraders_next(page)) for _ in range(5))
    ours, work = statistics.median(times), "Marking, 2,000 students"
    beside = (f"{peer:,.0f} ms, formgrader's Next", f"{peer / ours:.0f}×")
    yield Row(f"{work}: save and show the next answer", f"{ours:.0f} ms", *beside, "under 100 ms", ours < 100)
    yield Row(f"{work}: the same, 95th percentile", f"{statistics.quantiles(times, n=20)[-1]:.0f} ms")
    yield Row(f"{work}: open a question for the first time", f"{opening:.2g} s")
    yield Row(f"{work}: reweight an item that 100 have", f"{reweighting:.2g} s")


def _formgraders_next(page) -> None:
    with page.expect_navigation(wait_until="domcontentloaded"):
        page.locator("li.next a").first.click()
