import math

import numpy as np
import pytest

from autograder import Exercise
from autograder.judge.scoring import outcomes_of
from autograder.student.checking import examine
from autograder.student.explorers import built_in
from autograder.student.explorers.widget import View
from autograder.student.spec import dump_specs, load_specs
from tests.course.material import PARTS, SOURCE, every, exercises, model

exercise = Exercise("sums", "Running sums")


@exercise.reference(returns=["sums", "peak"], hints=["First hint.", "Second <hint>."])
def running(x, scale):
    return np.cumsum(x) * scale, float(max(x))


running.examples(([1.0, 2, 4, 3], 2.0), ([5.0, -1, 2], 3.0), ([2.0, 7, 1], 0.5), ([3.0, 1, 1], 0.0))


def shipped(part):
    return load_specs(dump_specs([part.public_spec()]))[part.spec.name]


def card(function):
    return examine(shipped(running), {"running": function})


def in_place(x, scale):
    sums = x
    sums[:] = np.cumsum(x) * scale
    return sums, x.max()


@pytest.mark.parametrize(
    ("function", "pattern", "words"),
    [
        (lambda x, s: (np.cumsum(x) * s * math.log(2), max(x)), "factor", "ln 2"),
        (lambda x, s: (np.cumsum(x) * s, max(x) / 2), "factor", "`peak` is ½ times"),
        (lambda x, s: (np.cumsum(x) * s * 3, max(x)), "factor", "3 times"),
        (lambda x, s: (-np.cumsum(x) * s, max(x)), "sign", "wrong sign"),
        (lambda x, s: (np.cumsum(x) * s, max(x) + 1), "off-by-one", "one more"),
        (lambda x, s: ((np.cumsum(x) - x) * s, max(x)), "shifted", "one place"),
        (lambda x, s: (np.cumsum(x)[::-1] * s, max(x)), "reversed", "reverse order"),
        (lambda x, s: (max(x), np.cumsum(x) * s), "swapped", "changed places"),
        (lambda x, s: print(np.cumsum(x) * s, max(x)), "prints", "`return`"),
        (lambda x, s: None, "no-return", "returns nothing"),
        (lambda x, s: ((np.cumsum(x) * s).round(), max(x)), "rounded", "but rounded"),
        (in_place, "changed-input", "makes no copy"),
        (lambda x, s: (np.cumsum(x) * s, max(x) * (s / s)), "boundary", "`scale` is 0"),
        (lambda x, s: (np.sin(x), 0), None, "first differs at index [0]"),
        (lambda x, s: ("text", 0), None, "but is text"),
        (lambda x, s: ([1.0], 0), None, "but is a sequence of 1 value"),
    ],
)
def test_mistakes_that_nobody_listed(function, pattern, words):
    result = card(function)
    assert (result.state, result.finding.pattern) == ("not yet right", pattern)
    assert words in repr(result) and "=np.array([" in repr(result) and "Try this:" in repr(result)


def test_an_epsilon_in_place_of_infinity_is_recognised():
    def clipped(p, q):
        return sum(a * math.log2(a / (b or 1e-77)) for a, b in zip(p, q, strict=True) if a)

    assert examine(shipped(PARTS["kl_bits"]), {"kl_bits": clipped}).finding.pattern == "infinity"


def test_a_crash_is_reported_before_a_wrong_value():
    assert "raises ZeroDivisionError" in card(lambda x, s: (x, 1 / s)).finding.summary


def test_the_three_states_and_the_hints():
    def unwritten(x, scale):
        raise NotImplementedError

    assert card(unwritten).state == card(None).state == "not attempted"
    assert "Hidden cases remain" in repr(card(lambda x, s: [list(np.cumsum(x) * s), max(x)]))
    page = card(lambda x, s: "<script>")._repr_html_()
    assert "<script>" not in page and "Second &lt;hint&gt;.</details></details>" in page


@pytest.mark.parametrize(("assignment", "name"), every("function"))
def test_the_shipped_cases_name_every_misconception(assignment, name):
    spec, part = shipped(PARTS[name]), PARTS[name]
    assert examine(spec, {name: model(assignment)[name]}).state == "passed"
    assert [examine(spec, {name: wrong}).finding.misconception for wrong in part.misconceptions.values()] == list(
        part.misconceptions
    )


@pytest.mark.parametrize(("assignment", "name"), every("choice"))
def test_checking_a_choice_does_not_give_it_away(assignment, name):
    part = PARTS[name]
    assert len({repr(examine(shipped(part), {name: letter})) for letter in part.spec.options}) == 1
    assert examine(shipped(part), {name: "z"}).state == "not yet right"
    verdicts = [part.judge(outcomes_of(part, f"({letter.upper()})")) for letter in part.spec.options]
    assert sorted(bool(verdict.mistake) + 2 * verdict.share for verdict in verdicts) == [1, 1, 1, 2]


def test_the_course_is_whole():
    assert len(exercises()) == len({PARTS[name].spec.exercise for _, name in every("choice")}) == 28
    assert sum(len(PARTS[name].misconceptions) for _, name in every("function")) >= 120


@pytest.mark.parametrize(("assignment", "exercise"), exercises())
def test_each_explorer_builds_as_widgets_and_follows_its_controls(assignment, exercise, monkeypatch):
    monkeypatch.chdir(SOURCE / assignment)
    explorer = built_in(exercise)
    view = View(explorer, model(assignment))
    before, (name, control) = [bytes(each.value) for each in view.pictures], next(iter(explorer.controls.items()))
    view.controls[name].value = next(end for end in control.ends if end != control.value)
    assert [bytes(each.value) for each in view.pictures] != before and "aria-live" in view.words.value
