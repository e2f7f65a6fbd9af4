"""The worksheet's times on the way in, and the worksheet and the feedback zip on the way out."""

import pytest

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.integrations.lms.exporting import export_grades
from autograder.integrations.lms.importing import import_download
from autograder.integrations.lms.roster import load_roster
from tests.courses import grade, query, solved, wrong
from tests.lms.downloads import FRENCH_MOODLE, GERMAN_MOODLE, MOODLE, MOODLE_PREFIXES, filed, saved, zipped
from tests.lms.moodle_site import ENGLISH, MoodleSite

JOSE, JAN = MOODLE_PREFIXES[:2]
GERMAN = ("ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Feedback als Kommentar")
FRENCH = ("Identifiant", "Note", "Dernière modification (note)", "Feedback par commentaires")
SPANISH = ("Identificador", "Calificación", "Última modificación (calificación)", "Comentarios de retroalimentación")
REORDERED_FRENCH = "".join(f"{';'.join(line.split(';')[::-1])}\n" for line in FRENCH_MOODLE.splitlines())
SPANISH_MOODLE = """\
Identificador;Nombre completo;Dirección de correo;Estado;Calificación;Calificación máxima;\
La calificación puede ser cambiada;Última modificación (entrega);Texto en línea;Última modificación (calificación);\
Comentarios de retroalimentación
Participante501;José Núñez;jnunez@example.edu;Enviado;;100,00;Sí;lunes, 1 de febrero de 2027, 16:10;;-;
Participante502;Jan Doe;jdoe@example.edu;Enviado;;100,00;Sí;lunes, 1 de febrero de 2027, 16:20;Adjunto;-;
"""


@pytest.fixture
def course(root):
    settings = 'timezone = "Europe/Paris"\ndue = {"hw": "2027-02-01 16:15"}\npenalty_per_day = 25\n'
    (root / "course_config.py").write_text(settings)
    load_roster(course := Course.open(root), saved(root, MOODLE))
    return course


def bring(course, entries, sheet=MOODLE, **options):
    return import_download(course, "hw", zipped(course.root, entries), sheet and saved(course.root, sheet), **options)


def export(course, sheet=MOODLE):
    return export_grades(course, "hw", saved(course.root, sheet))


def time_of(course, student="jdoe"):
    return filed(course.root).get(f"{student}/timestamp.txt", "")[:16]


@pytest.mark.parametrize(
    ("sheet", "titles"),
    [
        (MOODLE.replace("8.00", "100.00"), ENGLISH),
        (GERMAN_MOODLE, GERMAN),
        (REORDERED_FRENCH, FRENCH),
        (SPANISH_MOODLE, SPANISH),
    ],
    ids=["English", "German", "French in another order", "Spanish"],
)
def test_late_work_its_feedback_and_a_correction_reach_moodle(root, course, sheet, titles):
    bring(course, {f"{JOSE}sheet.ipynb": solved(root), f"{JAN}sheet.ipynb": solved(root, odds=wrong("odds"))}, sheet)
    assert time_of(course) == "2027-02-01 15:20"
    grade(root)
    moodle, sheet = MoodleSite(titles, "," if titles is ENGLISH else ";"), sheet.replace("Jan Doe", "Jan_2_Doe/Roe")
    done = export(course, sheet)
    moodle.upload_worksheet(done.path)
    moodle.upload_feedback(done.feedback)
    assert moodle.grades == {501: 100, 502: 50}
    assert (root / "feedback/jdoe/hw/sheet.html").read_text().endswith(moodle.files[502]["feedback.html"])

    moodle.comments[502] = "Typed in Moodle since."
    query(root, "update grade set manual_score = 1 where auto_score = 0")
    query(root, "update comment set manual_comment = 'Nearly.'")
    done = export(course, sheet)  # the same download, which is now out of date
    moodle.upload_feedback(done.feedback)
    moodle.upload_worksheet(done.path)
    assert (moodle.grades, moodle.comments) == ({501: 100, 502: 62.5}, {502: "Typed in Moodle since."})
    assert list(moodle.files) == [501, 502] and "Nearly." in moodle.files[502]["feedback.html"]


def test_no_score_leaves_for_work_of_unknown_time_or_that_was_handed_in_again(root, course):
    entries = {f"{JAN}sheet.ipynb": solved(root)}
    assert bring(course, entries, sheet=None).untimed == ["jdoe"]
    grade(root)
    assert export(course).left["may be late, and the time is not known"] == ["jdoe"]
    unclear = MOODLE.replace("Monday, 1 February 2027, 4:20 PM", "2/1/2027 16:20")
    assert "cannot be read for certain" in bring(course, entries, unclear).warnings[0]
    assert bring(course, entries).untimed == []
    grade(root)
    assert export(course).written == 1
    done = export(course, MOODLE.replace("4:20 PM", "9:20 PM"))
    assert (done.written, done.left["handed in again since it was brought in"]) == (0, ["jdoe"])


def test_new_work_does_not_get_the_time_in_an_old_worksheet(course):
    bring(course, {f"{JAN}a": "first"})
    for _ in range(2):
        done = bring(course, {f"{JAN}a": "second"})
        assert (time_of(course), done.untimed) == ("", ["jdoe"]) and "older than the zip" in done.warnings[0]
    bring(course, {f"{JAN}a": "second"}, MOODLE.replace("4:20 PM", "9:20 PM"))
    assert time_of(course) == "2027-02-01 20:20"
    bring(course, {f"{JAN}a": "second"})
    assert time_of(course) == "2027-02-01 20:20"


def test_the_time_zone_can_be_corrected_and_a_time_written_by_hand_stays(root, course):
    entries = {f"{JAN}a": "", f"{JOSE}a": ""}
    assert "read as Europe/Paris" in bring(course, entries).notes[0]
    (root / "submitted/jnunez/hw/timestamp.txt").write_text("2027-01-01 00:00:00 UTC")
    bring(course, entries, timezone="America/New_York")
    assert (time_of(course), time_of(course, "jnunez")) == ("2027-02-01 21:20", "2027-01-01 00:00")
    with pytest.raises(CourseError, match="not a time zone"):
        bring(course, entries, timezone="Paris")


def test_a_time_that_the_clocks_repeat_is_the_earlier(course):
    bring(
        course, {f"{JAN}a": ""}, MOODLE.replace("Monday, 1 February 2027, 4:20 PM", "Sunday, 31 October 2027, 2:30 AM")
    )
    assert time_of(course) == "2027-10-31 00:30"
