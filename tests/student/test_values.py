"""Values cross the sandbox unchanged, and what differs stays different."""

import datetime as dt
import json
import math
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from autograder.judge.arguments import carried
from autograder.judge.errors import UnfitError
from autograder.student.compare import Tolerance, equal, mismatch
from autograder.student.differences import in_words
from autograder.student.values import fresh, from_data, plain, to_data
from autograder.student.values.as_code import MODULES, as_code
from autograder.student.wording import describe, show

SEEDED = settings(
    max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
EXACT = Tolerance(0, 0)


def across(value, trusted=False):
    """Through both formats that carry it."""
    data = msgpack.decode(msgpack.encode(json.loads(json.dumps(to_data(value)))))
    return from_data(data, trusted)


def assert_identical(got, want):
    """By Python's, NumPy's and pandas' own comparisons, which share nothing with ours."""
    assert type(got) is type(want)
    if isinstance(want, pd.DataFrame):
        pd.testing.assert_frame_equal(got, want, check_exact=True)
    elif isinstance(want, pd.Series):
        pd.testing.assert_series_equal(got, want, check_exact=True)
    elif isinstance(want, np.ndarray | np.generic):
        np.testing.assert_array_equal(got, want, strict=True)
    elif isinstance(want, list | tuple | dict):
        assert len(got) == len(want)
        for pair in zip(*((each.items() if isinstance(each, dict) else each) for each in (got, want)), strict=True):
            assert_identical(*pair)
    else:
        assert got is want or got == want or repr(got) == repr(want)
        assert not isinstance(want, dt.datetime) or got is pd.NaT or got.utcoffset() == want.utcoffset()


zones = st.sampled_from([None, dt.UTC, ZoneInfo("Europe/Zagreb"), dt.timezone(dt.timedelta(hours=-3.5))])
moments = st.datetimes(dt.datetime(1980, 1, 1), dt.datetime(2035, 1, 1))
exact = (
    st.integers()
    | st.integers(-(10**60), 10**60)
    | st.text(st.characters(), max_size=4)
    | st.binary(max_size=4)
    | st.dates()
    | st.times()
    | st.timedeltas()
    | st.none()
)
keys = st.recursive(exact, lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3), max_leaves=4)
COLUMNS = {
    "int64": st.integers(-(2**63), 2**63 - 1),
    "uint8": st.integers(0, 255),
    "float64": st.floats(),
    "bool": st.booleans(),
    "complex128": st.complex_numbers(),
    "object": st.none() | st.text(max_size=2) | st.integers() | st.just(math.nan),
    "str": st.none() | st.text(max_size=2),
    "string": st.none() | st.text(max_size=2),
    "Int64": st.none() | st.integers(-9, 9),
    "boolean": st.none() | st.booleans(),
    "category": st.none() | st.sampled_from("abc"),
    pd.CategoricalDtype(["low", "high", "unused"], ordered=True): st.sampled_from(["low", "high"]),
    "datetime64[ns]": st.none() | moments,
    "datetime64[us, Asia/Tokyo]": st.none() | moments,
    "timedelta64[ns]": st.none() | st.timedeltas(dt.timedelta(-99), dt.timedelta(99)),
    "period[M]": st.none() | moments.map(lambda moment: pd.Period(moment, "M")),
}


@st.composite
def tables(draw):
    size = draw(st.integers(0, 3))

    def column():
        dtype = draw(st.sampled_from(list(COLUMNS)))
        return pd.Series(draw(st.lists(COLUMNS[dtype], min_size=size, max_size=size)), dtype=dtype)

    frame = pd.DataFrame({name: column() for name in draw(st.lists(st.sampled_from(["a", "b", 3]), min_size=1))})
    frame.index = draw(
        st.sampled_from(
            [
                pd.RangeIndex(size),
                pd.Index(list("xyx")[:size], name="who"),
                pd.date_range("2020-01-31", periods=size, freq="ME", name="when"),
                pd.MultiIndex.from_arrays([list("aab")[:size], np.arange(size)], names=["one", None]),
                pd.interval_range(0, periods=size),
            ]
        )
    )
    return frame if draw(st.booleans()) else frame.iloc[:, 0]


numpy_types = arrays.scalar_dtypes().filter(lambda dtype: dtype.isnative) | st.just(np.dtype("U3"))
leaves = (
    keys
    | st.booleans()
    | st.floats()
    | st.complex_numbers()
    | st.fractions()
    | st.decimals(allow_nan=False, allow_infinity=False)
    | st.datetimes(dt.datetime(1980, 1, 1), dt.datetime(2035, 1, 1), timezones=zones, allow_imaginary=False)
    | moments.map(pd.Timestamp)
    | st.sampled_from([pd.NA, pd.NaT, pd.Timedelta(1, "ns"), np.datetime64("2020-03"), np.timedelta64(3, "M")])
    | st.sets(keys, max_size=3)
    | arrays.arrays(numpy_types.filter(lambda d: d.kind not in "Mm"), arrays.array_shapes(min_side=0, max_side=3))
    | arrays.arrays(st.sampled_from(["M8[ns]", "M8[D]", "m8[s]"]), 2)
    | tables()
)


def nested(leaves):
    return st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(keys, inner, max_size=3),
        max_leaves=4,
    )


@SEEDED
@given(nested(leaves))
def test_a_value_survives_as_a_result_and_as_an_argument(value):
    assert equal(across(plain(value)), plain(value), EXACT)
    assert_identical(fresh(across(plain(value))), value)
    assert_identical(fresh(across(carried(value), trusted=True)), value)


@SEEDED
@given(tables())
def test_a_table_survives_and_can_be_pasted(table):
    assert_identical(fresh(across(plain(table))), table)
    modules = {alias: __import__(name) for alias, name in MODULES.items() if alias != "plt"}
    assert equal(plain(eval(as_code(plain(table)), modules)), plain(table), EXACT)


@SEEDED
@given(st.data())
def test_unequal_values_stay_unequal_and_never_print_alike(data):
    """One leaf is changed inside any nesting, so that the two are as near as they can be."""
    one, other = data.draw(st.lists(exact, min_size=2, max_size=2, unique=True))
    if data.draw(st.booleans()) and isinstance(one, int | str):
        other = one + (1 if isinstance(one, int) else " ")
    wrappers = [
        lambda v: [0, v],
        lambda v: (v, "x"),
        lambda v: {"key": v},
        lambda v: pd.Series([v, "x"], dtype=object),
        lambda v: pd.DataFrame({"a": [1, 2], "b": pd.Series(["x", v], dtype=object)}),
    ]
    hashed = [lambda v: {v: 1}, lambda v: {v, "x y z w"}, lambda v: pd.Series([1], pd.Index([v], object))]
    for wrap in [
        data.draw(st.sampled_from(wrappers + hashed)),
        *data.draw(st.lists(st.sampled_from(wrappers), max_size=2)),
    ]:
        one, other = wrap(one), wrap(other)
    wrong = mismatch(across(plain(one)), across(plain(other)), Tolerance())
    assert wrong
    _, yours, expected = in_words(wrong, "It")
    assert yours != expected


@SEEDED
@given(nested(leaves), nested(leaves))
def test_any_two_values_can_be_compared_and_worded(one, other):
    if wrong := mismatch(plain(one), plain(other), Tolerance()):
        assert all(in_words(wrong, "It"))


TOKYO = pd.Timestamp("2026-01-05 09:00", tz="Asia/Tokyo")
ALIKE = [
    ([1, 2], np.array([1.0, 2.0])),
    ((1, "a"), [1, "a"]),
    (pd.Series([1, 2]), np.array([1, 2])),
    (np.array(["a", "b"]), ["a", "b"]),
    (np.array([3]), 3),
    (120.0, 120),
    (1 / 3, Fraction(1, 3)),
    (Fraction(1 / 3), Fraction(1, 3)),
    ([1j + 1e-12, 2], np.array([1j, 2])),
    (np.array([1 + 1e-17j]), np.array([1.0])),
    (dt.date(2026, 1, 5), pd.Timestamp("2026-01-05")),
    (np.timedelta64(1, "D"), dt.timedelta(hours=24)),
    ({np.int64(1): 2}, {1: 2}),
    ({0.1 + 0.2: 1, math.nan: 2}, {0.3: 1, float("nan"): 2}),
    (Counter("aab"), {"b": 1, "a": 2}),
    (pd.Series([1, None], dtype="Int64"), pd.Series([1, math.nan])),
    (pd.Series(["a", None], dtype=object), pd.Series(["a", None], dtype="category")),
    (pd.Series([1], ["a"], name="count"), pd.Series([1], pd.Index(["a"], name="city"))),
    (np.ma.array([1.0, 2], mask=[0, 1]), np.array([1, math.nan])),
]
UNLIKE = [
    (math.factorial(25) + 1, math.factorial(25)),
    (float(math.factorial(25)), math.factorial(25)),
    (10**5000 + 1, 10**5000),
    (np.array([10**7 + 1]), np.array([10**7])),
    (np.array([float(2**62)]), np.array([2**62 + 1])),
    ([2**62, 1.0], np.array([2**62 + 1, 1])),
    (Fraction(1, 3) + Fraction(1, 10**30), Fraction(1, 3)),
    (Decimal("1000000.01"), Decimal("1000000.02")),
    ({"1": 2}, {1: 2}),
    (b"a", "a"),
    (1 + 1j, 1 - 1j),
    (1 + 1j, 1.0),
    ({1, 2}, [1, 2]),
    (None, math.nan),
    ("2026-01-05", dt.date(2026, 1, 5)),
    (TOKYO.tz_convert("UTC"), TOKYO),
    (TOKYO + pd.Timedelta(1, "ns"), TOKYO),
    (pd.Series(["None"]), pd.Series([None], dtype=object)),
    (pd.Series([1, 2], ["b", "a"]), pd.Series([1, 2], ["a", "b"])),
    (pd.Series([1], [("a", 1)]), pd.Series([1], pd.MultiIndex.from_tuples([("a", 2)]))),
    (pd.Series([*range(50), 0]), pd.Series([*range(50), 1])),
    ("x" * 500 + "a" + "x" * 500, "x" * 500 + "b" + "x" * 500),
    (object(), object()),
    (pd.Categorical(["a"], ["a", "b"], True), pd.Categorical(["a"], ["b", "a"], True)),
    tuple(pd.Series(pd.Categorical(["a"], list(order), True)) for order in ("ab", "ba")),
]


@pytest.mark.parametrize("number", range(len(ALIKE)))
def test_what_is_the_same_answer(number):
    got, want = ALIKE[number]
    assert equal(across(plain(got)), plain(want))


@pytest.mark.parametrize("number", range(len(UNLIKE)))
def test_what_is_another_answer(number):
    got, want = UNLIKE[number]
    _, yours, expected = in_words(mismatch(across(plain(got)), plain(want), Tolerance()), "It")
    assert yours != expected


def test_a_difference_in_a_table_names_its_row_and_column():
    want = pd.DataFrame({"a": range(40), "b": 1.5}, index=[f"r{i}" for i in range(40)])
    got = want.assign(b=want["b"].where(want["a"] != 31))
    summary, yours, expected = in_words(mismatch(plain(got), plain(want), Tolerance()), "It")
    assert (summary, yours, expected) == (
        "It first differs at row 'r31', column 'b': nan, where 1.5 is expected.",
        "nan",
        "1.5",
    )


def test_the_standard_librarys_containers_arrive_as_themselves():
    Point = namedtuple("Point", "x y")
    values = [Counter("aab"), OrderedDict(a=1), defaultdict(list, a=[1]), deque([1], 3), range(5), bytearray(b"a")]
    for value in [*values, pd.date_range("2026", periods=2, name="day")]:
        assert repr(fresh(across(carried(value), trusted=True))) == repr(value)
    assert fresh(across(carried([Point(1, 2)]), trusted=True))[0].y == 2


@pytest.mark.parametrize(
    "value",
    [
        object(),
        [{"a": object()}],
        np.ma.array([1], mask=[1]),
        np.zeros(1, "i4,f4"),
        pd.Series([0], dtype="Sparse[int]"),
    ],
)
def test_an_argument_that_would_change_is_refused(value):
    with pytest.raises(UnfitError, match="cannot be sent"):
        carried(value)


FORGED = [
    {"recipe": ["", "made = 1", {"dict": {}}]},
    {"array": ["object", [1], "AAAAAAAAAAA="]},
    {"array": ["float64", [10**6, 10**6, 0], ""]},
    {"cells": ["object", [10**6, 10**6, 0], [], None, False]},
    {"set": [{"int": hex(k * (2**61 - 1))} for k in range(20_000)]},
    {"set": [[1]]},
    {"decimal": "1e999999999"},
    {"fraction": [1, 0]},
    {"table": [[0, 1], None, [[1.0]]]},
    {"moment": [0, None, "numpy", "eval", ""]},
]


@pytest.mark.parametrize("number", range(len(FORGED)))
def test_forged_data_is_refused(number):
    with pytest.raises(ValueError):
        from_data(FORGED[number])


def places(data):
    for key, item in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from places(item)


@settings(SEEDED, max_examples=300)
@given(nested(leaves), st.data())
def test_data_with_one_part_forged_is_refused_or_harmless(value, data):
    root = json.loads(json.dumps([to_data(plain(value))]))
    container, key = data.draw(st.sampled_from(list(places(root))))
    container[key] = data.draw(st.sampled_from([None, -1, 2**63 - 1, 0.5, "", "object", "M", [], [[]], {}, True]))
    try:
        forged = from_data(root[0])
    except ValueError:
        return
    assert show(forged) and describe(forged)
    if wrong := mismatch(forged, plain(value), Tolerance()):
        assert all(in_words(wrong, "It"))
