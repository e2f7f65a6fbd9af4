"""`check` as a student types it, in a real IPython shell."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.student import checking
from autograder.student.calls import call_each
from autograder.student.diagnosis import earliest_failure
from autograder.student.replay import as_code
from tests.course.material import PARTS, every, names
from tests.student.test_check import shipped

FIRST, SECOND = names("information", "choice")[:2]
START = f"""
from autograder.student import check
def entropy_bits(p): return 1.0
{FIRST} = "b"
{SECOND} = "b"
"""


@pytest.fixture
def run(monkeypatch, capsys):
    specs = {name: shipped(PARTS[name]) for name in ("entropy_bits", "kl_bits", FIRST, SECOND)}
    monkeypatch.setattr(checking, "_specs", lambda: specs)
    monkeypatch.setattr(checking, "_display", print)
    monkeypatch.setattr(InteractiveShell, "init_sys_modules", lambda _: None)
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))

    def run(cell):
        shell.run_cell(cell).raise_error()
        return capsys.readouterr().out

    run(START)
    return run


def test_a_choice_needs_no_quotes_even_when_another_has_the_same_letter(run):
    assert run(f"check({FIRST})\ncheck({SECOND})") == run(f"check('{FIRST}')\ncheck('{SECOND}')")
    assert f"{SECOND}: answered" in run(f"check({SECOND})")
    assert f"{FIRST}: not attempted" in run(f"{FIRST} = None\ncheck({FIRST})")


def test_every_misuse_gets_a_sentence(run):
    misuses = {
        "check()": "Say which answer",
        "check(entropy_bits([0.5, 0.5]))": "without calling it or working on it: `check(entropy_bits)`",
        "check([entropy_bits])": "`check(entropy_bits)`",
        "check(entropy_bits, [0.5, 0.5])": "brings its own cases",
        "check(entropy_bits, entropy_bits, 3)": "one answer at a time",
        "check(entropy_bits, hint=1)": "hints=1",
        "check(entropy_bits, hints='all')": "hints=1",
        "check(entropy_bits, hints=-1)": "hints=1",
        "check('entropy')": 'Did you mean `check("entropy_bits")`?',
        "def kl_bit(p, q): pass\ncheck(kl_bit)": 'Did you mean `check("kl_bits")`?',
        "check('b')": "The names are `entropy_bits`, `kl_bits`",
        "check(None)": "That is a value",
        "import numpy\ncheck(numpy.ones(3))": "That is a value",
        "entropy_bits = entropy_bits([1])\ncheck(entropy_bits)": "should be a function, but is now a single number",
    }
    for cell, words in misuses.items():
        assert words in run(cell), cell


def test_a_misuse_fails_validation(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(checking.CheckFailedError, match="Did you mean"):
        run("check('entropy')")


def test_prints_are_shown_for_one_case_whether_it_fails_crashes_or_passes(run):
    right = "-sum(x * __import__('math').log2(x) for x in p if x)"
    for result, state in {"0": "not yet right", "1 / 0": "not yet right", right: "passed"}.items():
        shown = run(f"def entropy_bits(p):\n    print('got', len(p))\n    return {result}\ncheck(entropy_bits)")
        assert state in shown and shown.count("got ") == 1 and "entropy_bits(p=np.array([" in shown
    flood = run("def entropy_bits(p):\n    for _ in range(9999): print('<b>')\ncheck(entropy_bits)")
    assert "and more" in flood and len(flood) < 10_000


def test_printed_text_stays_text():
    card = checking.examine(shipped(PARTS["entropy_bits"]), {"entropy_bits": lambda p: print("<script>")})
    assert "&lt;script&gt;" in card._repr_html_() and "<script>" not in card._repr_html_()


def paste(code, namespace):
    *imports, call = code.splitlines()
    exec("\n".join(imports), namespace)
    return eval(call, namespace)


@pytest.mark.parametrize(("assignment", "name"), every("function"))
def test_the_printed_call_repeats_every_misconception(assignment, name):
    spec = shipped(PARTS[name])
    for wrong in PARTS[name].misconceptions.values():
        case, outcome, _ = earliest_failure(spec, spec.examples, call_each(wrong, [c.arguments for c in spec.examples]))
        call = checking.examine(spec, {name: wrong}).finding.call
        (again,) = call_each(lambda call=call, wrong=wrong: paste(call, {name: wrong}), [()])
        assert not spec.passes(case, again) and again.error == outcome.error, call
        np.testing.assert_equal(again.value, outcome.value)


@pytest.mark.parametrize("function", [lambda probs: probs * 0, lambda probs, /: probs * 0, lambda *all: all[0] * 0])
def test_the_printed_call_suits_the_students_own_signature(function):
    call = checking.examine(shipped(PARTS["entropy_bits"]), {"entropy_bits": function}).finding.call
    assert paste(call, {"entropy_bits": function, "np": "taken"}).sum() == 0


@settings(derandomize=True, max_examples=60, deadline=None)
@given(arrays.arrays(st.sampled_from(["bool", "int64", "float64"]), arrays.array_shapes(min_side=0, max_side=15)))
def test_an_array_is_written_exactly(array):
    np.testing.assert_array_equal(eval(as_code(array)), array, strict=True)
