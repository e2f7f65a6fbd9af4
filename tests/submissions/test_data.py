"""Zipped work, and the assignment's own files on their way back."""

import json
import os
import random
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from autograder.course.course import Course
from autograder.course.files import list_files
from autograder.integrations.lms.importing import import_download
from autograder.integrations.lms.roster import load_roster
from autograder.integrations.scaffold import create_course
from tests import courses
from tests.exchanges import ONE_ACCOUNT, Exchange
from tests.lms.downloads import CANVAS, saved, zipped
from tests.submissions.mixes import answer

DATA = random.Random(0).randbytes(2 * 2**20)  # twice the limit
READS = "size = len(open('data/big.bin', 'rb').read())"


def zip_of(files):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, json.dumps(data) if isinstance(data, dict) else data)
    return content.getvalue()


def with_data(root, config=""):
    (root / "source/hw/data").mkdir(parents=True)
    (root / "source/hw/data/big.bin").write_bytes(DATA)
    (root / "source/hw/notes.txt").write_text("Read me.")
    cells = [answer("a", READS), courses.graded("t", f"assert size == {len(DATA)}")]
    return courses.make_course(root, cells, config, settings="submission_mb = 1")


def stored(*folders):
    return sum(info.st_size for folder in folders for info in list_files(folder).values())


def test_zipped_folders_and_data_in_one_class(tmp_path):
    root = with_data(tmp_path)
    right, blank, wrong = courses.solved(root), courses.released(root), courses.solved(root, a="size = 0")
    helped = courses.solved(root, a="from mine import size")
    folder = {"hw/sheet.ipynb": helped, "hw/mine.py": READS, "hw/data/big.bin": DATA, "hw/timestamp.txt": "2001"}
    folder |= {"hw/.ipynb_checkpoints/sheet-checkpoint.ipynb": wrong, "__MACOSX/hw/._sheet.ipynb": "junk"}
    from_a_zip = courses.solved(root, a=f"import zipfile\nzipfile.ZipFile('kaggle.zip').read('a.csv')\n{READS}")
    graded = {
        "handed_back": {"sheet.ipynb": right, "data/big.bin": DATA},
        "in_a_subfolder": {"hw/sheet.ipynb": right, "hw/data/big.bin": DATA},
        "zipped": {"Homework.ZIP": zip_of(folder), "timestamp.txt": b"2027-02-01 21:30:00 -0500"},
        "zipped_beside_a_blank": {"sheet.ipynb": blank, "work.zip": zip_of({"./sheet.ipynb": right})},
        "kept_a_backup": {"sheet.ipynb": right, "old.zip": zip_of({"sheet.ipynb": wrong}), "cut.zip": b"PK"},
        "reads_a_zip": {"sheet.ipynb": from_a_zip, "kaggle.zip": zip_of({"a.csv": "1", "demo.ipynb": "{}"})},
    }
    held = {
        "own_data": ({"sheet.ipynb": right, "mine.bin": DATA[1:]}, "The largest file is mine.bin"),
        "bomb": ({"a.zip": zip_of({"sheet.ipynb": right, "zeros": bytes(2**25)})}, "submission_mb is 1"),
        "many_bombs": ({f"{n}.zip": zip_of({"sheet.ipynb": right, "0": bytes(2**19)}) for n in range(3)}, "too large"),
        "climbs": ({"a.zip": zip_of({"sheet.ipynb": right, "../x.py": ""})}, "not a path inside"),
        "cut_short": ({"sheet.ipynb": blank, "a.zip": zip_of({"sheet.ipynb": right})[:99]}, "not a whole zip"),
        "no_notebook": ({"a.zip": zip_of({"sheet.pdf": "%PDF"})}, "It holds a.zip"),
    }
    for student, files in (graded | {student: files for student, (files, _) in held.items()}).items():
        for name, content in files.items():
            courses.submit(root, student, content, name=name)

    summary = courses.grade(root)

    assert courses.totals(root) == dict.fromkeys(graded, 2)
    assert [student for student, (_, cause) in held.items() if cause not in summary.not_graded[student]] == []
    assert "found in Homework.ZIP/hw/sheet.ipynb" in summary.repaired["zipped"][0]
    assert (root / "autograded/zipped/hw/timestamp.txt").read_text().startswith("2027")
    assert stored(root / "autograded") < len(DATA) / 10 and (root / "autograded/zipped/hw/notes.txt").exists()

    courses.submit(root, "zipped", zip_of(folder | {"hw/mine.py": "size = 1"}), name="Homework.ZIP")
    courses.submit(root, "handed_back", b"replaced by ours in any case", name="data/big.bin")
    assert courses.grade(root).graded == ["zipped"] and courses.totals(root)["zipped"] == 0


def test_collecting_stores_only_what_is_the_students_and_follows_nbgraders_filters(tmp_path):
    filters = "c.CourseDirectory.include = ['*.ipynb', '*.bin', '*.txt']\nc.CourseDirectory.max_file_size = 3000"
    root = with_data(
        tmp_path / "course", f"c.Exchange.root = '{tmp_path}/exchange'\n{courses.PLUGIN}\n{ONE_ACCOUNT}\n{filters}"
    )
    exchange = Exchange(tmp_path)
    (root / "source/hw/notes.txt").write_text("Corrected since the release.")
    exchange.submit("ada", courses.solved(root))
    sent = exchange.submit("bob", courses.solved(root))
    for name, content in {"notes.txt": b"My notes", "film.mp4": DATA, "huge.bin": DATA * 2}.items():
        (sent / name).write_bytes(content)

    log = exchange.collect()

    usual = ["sheet.ipynb", "submission_secret.txt", "timestamp.txt"]
    assert [list(list_files(exchange.submitted(each))) for each in ("ada", "bob")] == [usual, ["notes.txt", *usual]]
    assert "without 'huge.bin'" in log and stored(root / ".autograder/received") < len(DATA) / 10
    courses.grade(root)
    assert courses.totals(root) == {"ada": 2, "bob": 2}


def test_importing_stores_only_what_is_the_students(tmp_path):
    course = Course.open(root := with_data(tmp_path))
    load_roster(course, saved(root, CANVAS))
    right = courses.solved(root)
    download = {
        "núñezjosé_101_1_hw.zip": zip_of({"hw/sheet.ipynb": right, "hw/data/big.bin": DATA}),
        "doejan_102_2_notes.txt": "Read me.",
        "bondjim_104_3_hw.zip": zip_of({"hw/sheet.ipynb": right, "hw/data/big.bin": DATA[::-1]}),
    }
    done = import_download(course, "hw", zipped(root, download))
    assert list(done.refused) == ["007"] and "submission_mb is 1" in done.refused["007"]
    assert stored(root / "submitted") < len(DATA) / 10
    assert sorted(import_download(course, "hw", zipped(root, download)).unchanged) == ["jdoe", "jnunez"]
    assert list(courses.grade(root).not_graded) == ["jdoe"] and courses.totals(root) == {"jnunez": 2}


def test_the_kit_is_released_whatever_nbgraders_filters(tmp_path):
    root = create_course(tmp_path / "course", ["time-series"]).root
    with open(root / "course_config.py", "a") as settings, open(root / "nbgrader_config.py", "a") as config:
        settings.write(f"\nexchange = '{tmp_path}/exchange'\n")
        config.write("\nc.CourseDirectory.include = ['*.ipynb']\nc.CourseDirectory.ignore = ['*.json']\n")
    sent = Exchange(tmp_path, "time-series").inbound.with_name("outbound") / "time-series/autograder"
    assert list_files(sent).keys() == list_files(root / "release/time-series/autograder").keys() != set()


@pytest.mark.parametrize(
    "structure",
    [
        "{nbgrader_step}/{assignment_id}/{student_id}",
        "{student_id}/{nbgrader_step}/{assignment_id}",
        "{assignment_id}/{nbgrader_step}/{student_id}/files",
        "../elsewhere/{nbgrader_step}/{student_id}/{assignment_id}",
    ],
)
def test_any_directory_structure(tmp_path, structure):
    def folder(step, student="."):
        return root / structure.format(nbgrader_step=step, student_id=student, assignment_id="hw")

    (root := tmp_path / "course").mkdir()
    courses.write_source(tmp_path, courses.plain_cells())
    os.renames(tmp_path / "source/hw", os.path.normpath(folder("source")))
    config = f"c.CourseDirectory.course_id = 'plain'\nc.CourseDirectory.directory_structure = {structure!r}"
    config += f"\nc.Exchange.root = '{tmp_path}/exchange'\n{courses.PLUGIN}\n{ONE_ACCOUNT}"
    (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")
    courses.generate_release(Course.open(root), "hw")
    work = json.loads((folder("release") / "sheet.ipynb").read_text())
    next(cell for cell in work["cells"] if "def odds" in "".join(cell["source"]))["source"] = (
        "odds = lambda p: p / (1 - p)"
    )

    exchange = Exchange(tmp_path)
    exchange.submit("ada", work)
    exchange.collect()
    load_roster(course := Course.open(root), saved(root, CANVAS))
    assert import_download(course, "hw", zipped(root, {"doejan_102_2_sheet.ipynb": work})).new == ["jdoe"]
    assert courses.grade(root).not_graded == {} and courses.totals(root) == {"ada": 2, "jdoe": 2}
    assert (folder("autograded", "jdoe") / "sheet.ipynb").exists()
    exchange.release_feedback()
    assert "2 / 8" in exchange.fetch_feedback("ada")[0]
