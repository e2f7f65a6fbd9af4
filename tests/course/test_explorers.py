import pytest

from autograder.student.explorers import built_in
from autograder.student.explorers.canvas import Canvas
from tests.course.material import PARTS, SOURCE, exercises, model, names

pytestmark = pytest.mark.parametrize(("assignment", "exercise"), exercises())


@pytest.fixture(autouse=True)
def beside_the_notebook(assignment, monkeypatch):
    monkeypatch.chdir(SOURCE / assignment)


def functions(assignment, exercise):
    return [name for name in names(assignment, "function") if PARTS[name].spec.exercise == exercise]


def first_frame(exercise, namespace):
    explorer = built_in(exercise)
    return Canvas(explorer, namespace).frame(**explorer.defaults)


def raises(*_):
    raise RuntimeError("broken")


def test_right_functions_draw_at_the_ends_of_every_control(assignment, exercise):
    explorer = built_in(exercise)
    canvas = Canvas(explorer, model(assignment))
    start = canvas.frame(**explorer.defaults)
    assert explorer.question.endswith("?") and all(ax.get_xlabel() and ax.get_ylabel() for ax in canvas.axes)
    for name, control in explorer.controls.items():
        frames = [canvas.frame(**explorer.defaults | {name: end}) for end in control.ends]
        assert all(frame.caption and not frame.notes for frame in frames), (name, [frame.notes for frame in frames])
        assert len({tuple(frame.pictures) for frame in frames}) > 1, f"{name} changes nothing"
    for side in (0, -1):
        assert not canvas.frame(**{name: control.ends[side] for name, control in explorer.controls.items()}).notes
    assert canvas.frame(**explorer.defaults) == start, "a frame left something behind"


def test_a_wrong_function_looks_wrong(assignment, exercise):
    right = first_frame(exercise, model(assignment))
    for name in functions(assignment, exercise):
        frames = (
            first_frame(exercise, model(assignment) | {name: wrong}) for wrong in PARTS[name].misconceptions.values()
        )
        assert any(frame.pictures != right.pictures for frame in frames), name


@pytest.mark.parametrize("broken", [raises, None, lambda *_: "text"], ids=["raising", "missing", "nonsense"])
def test_a_broken_function_leaves_the_picture_and_a_note(assignment, exercise, broken):
    explorer = built_in(exercise)
    canvas = Canvas(explorer, model(assignment) | dict.fromkeys(functions(assignment, exercise), broken))
    frame = canvas.frame(**explorer.defaults)
    assert frame.notes and frame.caption and any(ax.has_data() for ax in canvas.axes)
