import getpass
import os
import shutil
import stat
import time
from datetime import UTC, datetime, timedelta

import pytest
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import parse_utc

from autograder.course.course import Course
from autograder.integrations.exchange import inbound
from tests.browser import needs
from tests.courses import grade, run, totals
from tests.exchanges import Exchange, notebook_in

NOBODY = 65534


@pytest.fixture
def exchange(tmp_path):
    return Exchange.plain(tmp_path)


def now():
    return datetime.now(UTC).replace(tzinfo=None)


def dated(folder):
    return parse_utc((folder / "timestamp.txt").read_text())


def score(exchange, student):
    grade(exchange.root)
    return totals(exchange.root)[student]


def test_nbgraders_command_collects_through_the_guards_and_feedback_finds_its_way_back(exchange):
    exchange.submit("ada", exchange.work(mistakes=1))
    (exchange.submit("eve") / "notes").symlink_to(exchange.root / "source")
    assert "notes is a link" in run(exchange.root, "nbgrader", "collect", "hw").stderr
    grade(exchange.root)
    assert totals(exchange.root) == {"ada": 6}
    exchange.release_feedback()
    assert exchange.listed_with_feedback("ada") == [True]
    assert "6 / 8" in exchange.fetch_feedback("ada")[0]


def replace_with_link(folder):
    folder.rename(moved := folder.parents[2] / "elsewhere")
    folder.symlink_to(moved)


def replace_with_file(folder):
    shutil.rmtree(folder)
    folder.write_text("")


def grow(folder):
    for name in ("a.bin", "big.bin"):
        with open(folder / name, "wb") as file:
            file.truncate(60 * 10**6)


SPOILED = {
    "link to a file": (lambda folder: (folder / "x").symlink_to("/etc/passwd"), "x is a link"),
    "dangling link": (lambda folder: (folder / "x").symlink_to("/nowhere"), "x is a link"),
    "link in its place": (replace_with_link, "It is a link"),
    "file in its place": (replace_with_file, "not a folder"),
    "hard link": (lambda folder: (folder / "x").hardlink_to(folder.parents[3] / "course/gradebook.db"), "hard link"),
    "fifo": (lambda folder: os.mkfifo(folder / "x"), "x is not an ordinary file"),
    "oversize": (grow, "big.bin takes it past 100 MB"),
    "too many": (lambda folder: [(folder / str(n)).touch() for n in range(5001)], "more than 5,000 files"),
    "too deep": (lambda folder: (folder / ("d/" * 300)).mkdir(parents=True), "longer than 400"),
    "empty secret": (lambda folder: (folder / "submission_secret.txt").write_text(""), "lacks"),
    "bad name": (lambda folder: folder.rename(folder.with_name("eve+hw+\n\x1b")), "inbound/eve+hw+??"),
    "climbing name": (lambda folder: folder.rename(folder.with_name("..+hw+2027")), "Its name is not"),
    "other assignment": (lambda folder: folder.rename(folder.with_name("eve+hw9+2027")), "no assignment 'hw9'"),
}


def test_each_spoiled_submission_is_held_with_its_reason_and_the_rest_go_on(exchange):
    exchange.submit("ada")
    for number, (spoil, _) in enumerate(SPOILED.values()):
        spoil(exchange.submit(f"eve{number}"))
    held = [line for line in exchange.collect().splitlines() if "Held" in line]
    assert len(held) == len(SPOILED)
    for number, (case, (_, reason)) in enumerate(SPOILED.items()):
        own = [line for line in held if f"/eve{number}+" in line] or held
        assert any(reason in line for line in own), case
    assert os.listdir(exchange.root / "submitted") == ["ada"]


def test_a_submission_in_a_classmates_name_is_held(tmp_path):
    exchange, me = Exchange.plain(tmp_path, config=""), getpass.getuser()
    exchange.submit("ada")
    exchange.submit(me)
    assert f"It names ada, but belongs to {me}" in exchange.collect()
    assert os.listdir(exchange.root / "submitted") == [me]


def test_a_file_planted_by_another_account_holds_the_submission(exchange):
    needs(os.geteuid() == 0, "only root can make a file of another account")
    os.chown(exchange.submit("ada") / "sheet.ipynb", NOBODY, NOBODY)
    assert "sheet.ipynb belongs to nobody" in exchange.collect()


def test_a_file_swapped_for_a_link_after_the_listing_is_not_followed(exchange, monkeypatch):
    notebook, real_open = exchange.submit("eve") / "sheet.ipynb", os.open

    def swap_then_open(name, *arguments, **options):
        if name == "sheet.ipynb":
            notebook.unlink()
            notebook.symlink_to(exchange.root / "source/hw/sheet.ipynb")
        return real_open(name, *arguments, **options)

    monkeypatch.setattr(os, "open", swap_then_open)
    assert "sheet.ipynb is a link" in exchange.collect()
    assert not exchange.submitted("eve").exists()


def test_a_half_copied_submission_waits_and_an_abandoned_one_is_held(exchange, monkeypatch):
    folder = exchange.submit("ada")
    folder.chmod(0o755)
    assert "still being written" in exchange.collect()
    monkeypatch.setattr(inbound, "PATIENCE_SECONDS", 0)
    assert "never finished" in exchange.collect()
    assert not exchange.submitted("ada").exists()
    folder.chmod(0o777)
    exchange.collect()
    assert score(exchange, "ada") == 8


def test_raising_the_limit_lets_a_held_submission_in_at_its_own_time(exchange):
    exchange.settings("submission_mb = 1")
    (exchange.submit("ada") / "data.bin").write_bytes(bytes(2**21))
    handed_in = now()
    assert "past 1 MB" in exchange.collect()
    exchange.settings("submission_mb = 3")
    exchange.collect()
    assert dated(exchange.submitted("ada")) <= handed_in


def test_no_time_that_a_student_can_set_is_believed(exchange):
    start = now() - timedelta(seconds=1)
    folder = exchange.submit("eve").rename(exchange.inbound / "eve+hw+2001-01-01 00:00:00.000000 UTC+abc")
    (folder / "timestamp.txt").write_text("2001-01-01 00:00:00.000000 UTC")
    for path in (*folder.iterdir(), folder):
        os.utime(path, (1e9, 1e9))
    assert "claims 09 Sep 2001" in exchange.collect()
    assert start < dated(exchange.submitted("eve")) <= now()


def test_an_edit_before_collection_moves_the_time(exchange):
    notebook = exchange.submit("eve") / "sheet.ipynb"
    exchange.submit("ada")
    notebook.write_text(notebook.read_text())
    exchange.collect()
    assert dated(exchange.submitted("eve")) >= dated(exchange.submitted("ada"))


def test_nothing_done_in_the_exchange_after_collection_changes_the_work_or_its_time(exchange):
    folder = exchange.submit("eve", exchange.work(mistakes=2))
    exchange.collect()
    first = dated(exchange.submitted("eve"))
    shutil.copy(exchange.submit("ada") / "sheet.ipynb", folder)
    folder.chmod(0o777)
    exchange.collect()
    assert (score(exchange, "eve"), dated(exchange.submitted("eve"))) == (4, first)


def test_a_change_of_permissions_by_staff_does_not_reorder_a_students_submissions(exchange):
    first = exchange.submit("ada", exchange.work(mistakes=2))
    exchange.submit("bob")
    exchange.submit("ada")
    exchange.submit("bob")
    first.chmod(0o777)
    exchange.collect()
    assert score(exchange, "ada") == 8


def late_resubmission(exchange, settings=""):
    exchange.submit("ada", exchange.work(mistakes=1))
    exchange.settings(due := f"due = {{'hw': '{now()}'}}\n{settings}\n")
    exchange.collect()
    time.sleep(1.1)  # lateness is counted in whole seconds
    exchange.submit("ada", exchange.work(mistakes=3))
    return due


def test_late_work_does_not_displace_work_on_time_until_there_is_an_extension(exchange):
    settings = late_resubmission(exchange)
    assert "the earlier work stands" in exchange.collect()
    assert score(exchange, "ada") == 6
    exchange.settings(settings + "extensions = {'hw': {'ada': '2999-01-01'}}")
    exchange.collect()
    assert score(exchange, "ada") == 2


def test_where_lateness_has_a_price_late_work_counts_and_the_earlier_can_be_had_back(exchange):
    late_resubmission(exchange, "penalty_per_day = 10")
    exchange.collect()
    assert score(exchange, "ada") == 2
    for folder in exchange.inbound.iterdir():
        shutil.rmtree(folder)
    exchange.collect(before_duedate=True)
    assert score(exchange, "ada") == 6


def test_without_update_a_resubmission_waits(exchange):
    exchange.submit("ada", exchange.work(mistakes=1))
    exchange.collect(update=False)
    exchange.submit("ada")
    assert "--update" in exchange.collect(update=False)
    assert score(exchange, "ada") == 6


def test_an_instructors_edits_outlast_collecting_again_and_are_kept_after_a_resubmission(exchange):
    exchange.submit("ada")
    stock = exchange._staff("Collect")
    ExchangeCollect(stock.coursedir, stock.authenticator, config=stock.config, log=stock.log).start()
    (exchange.submitted("ada") / "fix.txt").write_text("mended")
    exchange.collect()
    assert (exchange.submitted("ada") / "fix.txt").exists()
    again = exchange.submit("ada", exchange.work(mistakes=1))
    assert "It is now in" in exchange.collect()
    assert notebook_in(exchange.submitted("ada")) == notebook_in(again)
    assert [path.read_text() for path in exchange.root.rglob("fix.txt")] == ["mended"]


def test_a_log_in_is_collected_under_its_students_id(exchange):
    (Course.open(exchange.root).state_folder / "logins.json").write_text('{"s1042": "1042"}')
    exchange.submit("s1042")
    exchange.submit("1042", exchange.work(mistakes=4))
    assert "has another account" in exchange.collect()
    assert score(exchange, "1042") == 8


def test_collecting_stops_students_removing_each_others_folders(exchange):
    exchange.collect()
    assert stat.S_IMODE(exchange.inbound.stat().st_mode) == 0o3733
