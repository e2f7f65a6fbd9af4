"""`check` as a student types it, in a real IPython shell."""

import collections
import datetime as dt
import functools
import json
import math
import statistics
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.judge.arguments import carried
from autograder.student import checking
from autograder.student.calls import call_each
from autograder.student.diagnosis import earliest_failure
from autograder.student.replay import as_code, pasteable_call
from autograder.student.values import fresh, plain, to_data
from autograder.student.values.types import Keywords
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
        "kl_bits = range(10**7)\ncheck(kl_bits)": "far too large",
        f"{FIRST} = numpy.ones(10**7)\ncheck({FIRST})": "far too large",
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


DAYS = pd.date_range("2024-03-30", periods=3, tz="Europe/London")
ARGUMENTS = [
    [1, 0.1 + 0.2, -0.0, 2**70, None, True, 'it\'s "np."\n', b"\xff", (1,), {3, 1}, frozenset(), {(1, 2): [math.inf]}],
    [complex(1, -2), complex(math.inf, math.nan), np.array([1j, math.inf])],
    [Fraction(1, 3), Decimal("0.10")],
    [dt.date(2024, 2, 29), dt.time(9, 30), dt.timedelta(seconds=1.5), dt.datetime(2024, 1, 1, tzinfo=dt.UTC)],
    dt.datetime(2024, 10, 27, 1, 30, fold=1, tzinfo=ZoneInfo("Europe/London")),
    [np.float32([0.1, np.nan]), np.uint8([[255]]), np.array(["a", "bc"]), np.array([1, "a"], object), np.empty((0, 2))],
    [np.array([], "U3"), np.array(["a"], "U5"), np.empty((0, 2), complex)],
    [np.datetime64("2024-01"), np.array(["2024-01-01", "NaT"], "M8[D]"), np.array([1, 2], "m8[s]")],
    [DAYS[0], DAYS[1], pd.Timedelta("90min"), pd.Period("2024Q1"), pd.Interval(0, 1.5), pd.NA, pd.NaT],
    pd.Series([1.5, np.nan, 3], DAYS, name="flow"),
    pd.Series([1, 2], pd.period_range("2024-01", periods=2, freq="M")),
    pd.Series([1, 2], pd.date_range("2024-01-01", periods=2, freq="MS", name="month")),
    pd.DataFrame({"a": ["x", None], "b": pd.array([1, None], "Int64"), "c": pd.Categorical(["u", "v"], ["v", "u"])}),
    pd.DataFrame({"when": DAYS, "text": pd.Series(["a", "b", "c"], dtype=object), "bin": pd.cut([1, 2, 3], 2)}),
    pd.DataFrame([[1, 2]], pd.MultiIndex.from_tuples([("a", 1)], names=["k", None]), ["same", "same"]),
    pd.DataFrame({"a": pd.Series([], dtype=str), "b": np.empty(0)}),
]


@pytest.mark.parametrize("argument", ARGUMENTS, ids=range(len(ARGUMENTS)))
def test_the_printed_call_hands_over_every_type_of_argument_exactly(argument):
    namespace = {"f": lambda given, *, named: (given, named)}
    sent = plain(argument)
    pasted = paste(pasteable_call("f", [sent, Keywords({"named": sent})], namespace), namespace)
    assert json.dumps(to_data(plain(pasted))) == json.dumps(to_data(plain(fresh((sent, sent)))))


THIRD = 1 / 3


def wave(x):
    scaled = THIRD * x
    return np.sin(scaled)


@pytest.mark.parametrize(
    ("argument", "use"),
    [
        (collections.Counter(range(40)), lambda counts: counts.most_common()),
        (collections.defaultdict(list, a=[THIRD]), lambda groups: groups["a"] + groups["new"]),
        (collections.deque(range(40), 50), lambda queue: [queue.maxlen, *queue]),
        (collections.namedtuple("Point", "x y")(THIRD, 2), lambda point: point.x),
        (iter([THIRD] * 40), list),
        (np.random.default_rng(0), lambda rng: rng.random()),
        (functools.partial(pow, THIRD), lambda power: power(2)),
        (math.sqrt, lambda root: root(2)),
        (statistics.median, lambda median: median([1, 2])),
        ([wave], lambda functions: functions[0](2)),
    ],
)
def test_the_printed_call_builds_an_argument_that_is_not_plain_data(argument, use):
    sent, namespace = carried(argument), {"f": use}
    assert paste(pasteable_call("f", [sent], namespace), namespace) == use(fresh(sent))
