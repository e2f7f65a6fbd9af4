"""Each way of being right takes the other right answers, and only those, both in `check` and in the judge."""

import pytest

from tests.judge.parts import card, function, part_of, share, shipped, verdict, words

NUMBERS = "([3, 1, 2, 2],), ([5, -1, 5],), ([0.5, 0.25, 7, 4],)"
FRAMES = ", ".join(f"(pd.DataFrame({{'k': list('{keys}'), 'n': [3, 1, 2]}}),)" for keys in ("bab", "ccd", "zyx"))
MATRICES = "([[2, 1], [1, 3]],), ([[5, 2], [2, 1]],)"
SUMS = "v.groupby('k', as_index=False).sum()"
FIT = "__import__('statsmodels.formula.api').formula.api.ols"
ROWS = ", ".join(
    f"(pd.DataFrame({{'a': [1, 2, 4, 7, 9], 'b': [2, 0, 1, 5, {n}], 'y': [1, 3, 2, 8, 5]}}),)" for n in (1, 9)
)

# The reference, its cases, its options, right answers and wrong ones.
WAYS = {
    "any order": (
        "v * 2",
        NUMBERS,
        "compare=ag.any_order",
        ["sorted(v + v)", "(2 * v)[::-1] + 1e-12"],
        ["set(2 * v)", "v"],
    ),
    "pairs in any order": (
        "[(x, str(x)) for x in v]",
        NUMBERS,
        "compare=ag.any_order()",
        ["[[x, str(x)] for x in v[::-1]]"],
        ["[(str(x), x) for x in v]", "list(zip(v, map(str, v[::-1])))"],
    ),
    "groups of groups": (
        "[v[:2], v[2:]]",
        NUMBERS,
        "compare=ag.any_order(2)",
        ["[v[2:], v[1::-1]]"],
        ["[v[:1], v[1:]]"],
    ),
    "scale": ("v", NUMBERS, "compare=ag.up_to_scale", ["-3 * v", "v / v.sum()"], ["0 * v", "v + 1", "v * np.nan"]),
    "sign of each column": (
        "np.linalg.eigh(v)[1]",
        MATRICES,
        "compare=ag.up_to_sign(axis=0)",
        ["np.linalg.eigh(v)[1] * [1, -1]"],
        ["np.linalg.eigh(v)[1] * 2", "np.linalg.eigh(v)[1][:, ::-1]"],
    ),
    "one for each result": (
        "v.sum(), v",
        NUMBERS,
        "returns=['total', 'direction'], compare=[None, ag.up_to_sign]",
        ["(v.sum(), -v)"],
        ["(-v.sum(), v)", "v.sum()"],
    ),
    "labels": (
        "v > 2",
        NUMBERS,
        "compare=ag.up_to_labels",
        ["np.where(v > 2, 'a', 'b')", "1 - (v > 2)"],
        ["v", "v * 0"],
    ),
    "own function": (
        "[str(x) + 'A' for x in v]",
        NUMBERS,
        "compare=lambda got, expected: [s.lower() for s in got] == [s.lower() for s in expected]",
        ["tuple(f'{x}a' for x in v)"],
        ["[f'{x}b' for x in v]", "3", "None", "object()"],
    ),
    "index": (SUMS, FRAMES, "compare=ag.same_table(index=False)", [f"{SUMS}.rename(index=str)"], [f"{SUMS}[::-1]"]),
    "row order": (
        "v.groupby('k').n.sum()",
        FRAMES,
        "compare=ag.same_table(row_order=False)",
        ["v.groupby('k').n.sum()[::-1]"],
        ["v.groupby('k').n.sum().reset_index(drop=True)", "v.groupby('k').n.max()"],
    ),
    "column order": (
        SUMS,
        FRAMES,
        "compare=ag.same_table(column_order=False)",
        [f"{SUMS}[['n', 'k']]"],
        [f"{SUMS}[['n']]"],
    ),
    "names": (
        "v.groupby('k').n.sum()",
        FRAMES,
        "compare=ag.same_table(names=True)",
        ["v.pivot_table('n', 'k', aggfunc='sum').n"],
        ["v.groupby('k').n.sum().rename_axis(None)"],
    ),
    "a task about types": ("v.k.astype('category')", FRAMES, "", ["pd.Series(pd.Categorical(v.k))"], ["v.k"]),
    "a task about names": ("v.rename_axis('row')", FRAMES, "", ["v.set_axis(v.index.rename('row'))"], ["v"]),
    "a large count beside a float": (
        "len(v) * 10**7, 0.5",
        NUMBERS,
        "",
        ["[len(v) * 1e7, 0.5]"],
        ["(len(v) * 10**7 + 1, 0.5)"],
    ),
    "own probe": (
        "lambda x: x * v[0]",
        NUMBERS,
        "probe=lambda f, v: f(v)(10)",
        ["lambda x: v[0] * x"],
        ["lambda x: x"],
    ),
    "estimates": (
        f"{FIT}('y ~ a + b', v).fit()",
        ROWS,
        "probe=ag.estimates('intercept', 'a', 'b')",
        [
            f"{FIT}('y ~ b + a', v).fit()",
            "__import__('statsmodels.api').api.OLS(v.y.values, np.c_[v.a, v.b, v.a * 0 + 1]).fit()",
        ],
        [f"{FIT}('y ~ a', v).fit()", f"{FIT}('y ~ a + b - 1', v).fit()", "3"],
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_right_and_wrong(way):
    body, cases, options, right, wrong = WAYS[way]
    part = function(body, cases, options)
    for answer in right:
        assert (share(part, f"lambda v: {answer}"), card(part, f"lambda v: {answer}").state) == (1, "passed"), answer
    for answer in wrong:
        found = verdict(part, f"lambda v: {answer}")
        assert (found.share, found.undecided) == (0, ""), answer
        assert card(part, f"lambda v: {answer}").state == "not yet right", answer
        assert "Call:" in words(part, f"lambda v: {answer}")


PLOTS = {
    "plt.scatter(v, v * 2); plt.plot(v, v + 1); plt.title('Two')": (
        [
            "ax = plt.figure().add_subplot(); ax.plot([v.min(), v.max()], [v.min() + 1, v.max() + 1]);"
            "ax.plot(v[::-1], 2 * v[::-1], 'o'); ax.set(title='The two series', xlabel='x'); plt.close()"
        ],
        [
            "plt.scatter(v, v * 2); plt.plot(v, v + 1)",
            "plt.scatter(v * 2, v); plt.plot(v, v + 1); plt.title('Two')",
            "pass",
        ],
    ),
    "plt.bar(list('abcd')[: len(v)], v)": (
        ["pd.Series(v, list('abcd')[: len(v)]).sort_values().plot.barh()"],
        ["plt.bar(list('dcba')[: len(v)], v)"],
    ),
    "plt.plot(pd.date_range('2026', periods=len(v), freq='ME'), v)": (
        ["pd.Series(v, pd.date_range('2026', periods=len(v), freq='ME')).plot()"],
        ["pd.Series(v, pd.date_range('2026-02', periods=len(v), freq='ME')).plot()"],
    ),
    "plt.hist(v, 3)": (["plt.stairs(*np.histogram(v, 3))"], ["plt.hist(v, 3, density=True)"]),
}


@pytest.mark.parametrize("drawing", PLOTS)
def test_plots(drawing):
    part = function(
        "draw(v)", NUMBERS, "compare=ag.same_plot", before=f"import matplotlib.pyplot as plt\ndef draw(v): {drawing}"
    )
    right, wrong = PLOTS[drawing]
    found = [share(part, f"import matplotlib.pyplot as plt\ndef f(v): {code}") for code in right + wrong]
    assert found == [1] * len(right) + [0] * len(wrong)


def test_a_function_that_draws_on_the_axes_that_it_is_given():
    part = function(
        "ax.plot(v)", "(ag.same_plot.axes, [1, 4, 2]), (ag.same_plot.axes, [0, 3])", "compare=ag.same_plot", "ax, v"
    )
    assert [share(part, f"lambda ax, v: ax.plot(range(len(v)), {y})") for y in ("v", "-v")] == [1, 0]


def test_a_comparer_that_fails_on_a_well_formed_answer_leaves_it_to_a_person():
    part = function("int(v.argmax())", NUMBERS, "compare=lambda got, expected, v: v[got] == v[expected]")
    assert "person must mark" in verdict(part, "lambda v: 99").undecided
    assert verdict(part, "lambda v: 99 if len(v) == 3 else int(v.argmin())").undecided == ""


def test_a_comparer_gets_the_arguments_that_it_names():
    cases = "(1, 5), ag.call(4, high=9)"
    for compare in (
        "lambda got, expected, high: got == high - 1",
        "lambda got, _, *a, **k: got + 1 in [*a[1:], *k.values()]",
    ):
        part = function("high - 1", cases, f"compare={compare}", "low, high")
        assert [share(part, f"lambda low, high: {each}") for each in ("high - 1", "low")] == [1, 0]
    assert share(function("high / 3", cases, "compare=np.allclose", "low, high"), "lambda low, high: high / 3") == 1


def test_arguments_arrive_as_they_are_annotated():
    cases = "([1, 2], np.array([3]), [4], [10**18 + 1, 0.5], [(1, 2)])"
    kinds = "[type(x).__name__ for x in (a, b, c, d, e[0])]"
    part = function(kinds, cases, parameters="a: list[int], b: 'tuple[int, ...]', c, d, e: list")
    assert part.hidden[0].expected == ["list", "tuple", "ndarray", "list", "tuple"]


def test_a_function_as_an_argument_brings_what_it_uses():
    part = part_of("""
        from functools import partial
        from scipy import stats
        SHIFT = 3
        def shifted(x):
            y = x + SHIFT
            return math.sqrt(y)
        @ex.reference()
        def f(g): return g(1.0)
        @f.cases("functions")
        def some(rng):
            yield from [(lambda x: x + 1,), (lambda x: x + 2,), (shifted,), (np.negative,), (abs,), (partial(pow, 5),)]
            yield (stats.expon.cdf,)
            for power in (7, 8):
                yield (lambda x: (2 * x) ** power,)
    """)
    assert [round(case.expected, 2) for case in part.hidden] == [2, 3, 2, -1, 1, 5, 0.63, 128, 256]
    assert [share(part, f"lambda g: g({x})") for x in (1, 2)] == [1, 0]


def test_exceptions_in_a_script():
    part = part_of("""
        @ex.reference(raises=IndexError)
        class f:
            def __init__(self): self.items = []
            def push(self, x): self.items.append(x)
            def pop(self): return self.items.pop()
        f.examples("s = f(); s.push(1); s.pop(); s.pop(); s.push(2); s.pop()")
        f.cases("any")(lambda rng: [f"s = f(); s.push({n}); s.pop(); s.pop()" for n in (3, 4)])
        @f.misconception()
        class quiet(f):
            "It hides the error."
            def pop(self): return self.items.pop() if self.items else None
    """)
    assert list(part.audit()) == []
    assert share(part, "class f(list):\n  def push(self, x): self += [x]; return self") == 1
    said = words(part, "class f(list):\n  push = list.append\n  def pop(self): return list.pop(self) if self else None")
    assert "should raise IndexError" in said and "hides the error" in said and "push(2)" not in said


SECRETS = ["pd.Series({'Zagreb': 4, 'Quito': 3})", "{'Zagreb': {'Quito': 1}, 'b': 2}", "[{'Zagreb', 'Quito'}, {'b'}]"]
SECRETS += ["pd.DataFrame({'Zagreb': pd.Categorical(['Quito'])}).rename_axis('Quito')", "['Zagreb', 4]"]


@pytest.mark.parametrize("secret", SECRETS)
def test_nothing_of_a_value_reaches_the_student(secret):
    part = part_of(f"@ex.value()\ndef f(): return {secret}")
    near = f"f = {secret.replace('Zagreb', 'Paris').replace('Quito', 'Rome')}"
    assert repr(card(part, near)) == repr(card(part, f"f = {secret}")) and card(part, near).state == "answered"
    assert (share(part, f"f = {secret}"), share(part, near), card(part, "f = 3").state) == (1, 0, "not yet right")
    seen = shipped(part) + words(part, near) + words(part, "f = pd.Series([1])") + repr(card(part, "f = {1: 2}"))
    assert "Zagreb" not in seen and "Quito" not in seen


def test_a_values_comparer_stays_behind():
    part = part_of("@ex.value(compare=lambda got, expected: got in ('Zagreb', 'Agram'))\ndef f(): return 'Zagreb'")
    assert share(part, "f = 'Agram'") == 1 and "Agram" not in shipped(part)
