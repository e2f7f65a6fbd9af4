"""Exercises are named within their assignment."""

import pickle

import pytest

from autograder.course.dependencies import files_used
from autograder.judge.catalogue import Catalogue
from autograder.judge.errors import ExerciseError

BROKEN = "import not_installed_yet\n"


def declaring(answer, *names, before=""):
    values = "".join(f"@ex.value()\ndef {name}(): return {answer}\n" for name in names or ["q1"])
    return f"{before}from autograder import Exercise\nex = Exercise('e', 'E')\n{values}"


def catalogue(files, wanted=("q1",), assignment="week1", data=()):
    own = {f"/course/exercises/{name}": text for name, text in files.items()}
    return Catalogue.of_assignment(own, assignment, ["week1", "week2", "information"], wanted, dict(data))


def answer(files, wanted=("q1",), **options):
    return catalogue(files, wanted, **options).parts[wanted[0]].hidden[0].expected


@pytest.mark.parametrize("names", [("week1.py", "week2.py"), ("week1/a.py", "week2/a.py"), ("Week_1.py", "general.py")])
def test_each_assignment_has_its_own_q1(names):
    files = dict(zip(names, (declaring(1), declaring(2)), strict=True))
    assert [answer(files, assignment=each) for each in ("week1", "week2")] == [1, 2]


def test_the_file_that_an_assignment_needs_anyway_is_meant():
    files = {"means.py": declaring(1, "q1", "mean"), "spreads.py": declaring(2, "q1", "spread")}
    assert [answer(files, ("q1", other)) for other in ("mean", "spread")] == [1, 2]


def test_real_ambiguity_says_how_to_settle_it():
    with pytest.raises(ExerciseError, match=r"q1 is declared in both .*a\.py and .*b\.py.*exercises/week1/"):
        answer({"a.py": declaring(1), "b.py": declaring(2)})


def test_only_the_files_that_are_needed_are_run(tmp_path):
    draft = declaring(2, "q2", before=f"open({str(tmp_path / 'ran')!r}, 'w')\n") + "def q1(): 'a helper'"
    files = {
        "a.py": declaring(1),
        "b.py": draft,
        "c.py": BROKEN,
        "d.py": "def (",
        "e.py": "\udcff",
        "week2.py": "def q1(:",
    }
    assert answer(files) == 1 and not (tmp_path / "ran").exists()


def test_a_broken_file_is_never_passed_over_for_another_of_the_same_name():
    for files, name in [
        ({"week1.py": declaring(1, before=BROKEN), "other.py": declaring(2)}, "q1"),
        ({"mine.py": declaring(1, "entropy_bits") + "def ("}, "entropy_bits"),
    ]:
        with pytest.raises(ExerciseError, match=r"\.py, line \d+: (ModuleNotFound|Syntax)Error"):
            answer(files, (name,))


def test_an_own_part_replaces_a_built_in_one_unless_it_is_another_assignments():
    def is_own(file, assignment):
        return bool(
            catalogue({file: declaring(1, "entropy_bits")}, ["entropy_bits"], assignment).own_texts(["entropy_bits"])
        )

    assert is_own("mine.py", "information") and is_own("week1.py", "week2") and not is_own("week1.py", "information")


def test_names_that_are_made_in_a_loop_are_found():
    text = "import autograder\nex = autograder.Exercise('e', 'E')\n"
    text += "for n in (1, 2):\n    ex.choice(f'q{n}', 'a', {'b': 'No.'})"
    assert answer({"a.py": text, "b.py": BROKEN}) == "a"


def test_it_travels_with_its_data_and_follows_a_change_in_it():
    files = {"a.py": declaring("int(ex.file('n.txt').read())")}
    sent = pickle.loads(pickle.dumps(catalogue(files, data={"n.txt": b"4"})))
    assert (sent.parts["q1"].hidden[0].expected, answer(files, data={"n.txt": b"5"})) == (4, 5)


def test_an_exercise_depends_on_the_modules_and_the_data_that_it_reaches(tmp_path):
    files = {"helpers.py": "from lib import deep", "lib/deep.py": "open('data/key.csv')", "data/key.csv": ""}
    files |= {"exercises/week1/table.txt": "", "exercises/other.txt": "", "unused.py": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    used = files_used(tmp_path, ["import numpy, helpers\nHERE / 'table.txt'"])
    assert used == sorted(tmp_path / name for name in list(files)[:4])
