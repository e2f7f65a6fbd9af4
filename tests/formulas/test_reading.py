"""The reader against formulas that were written apart from it, random ones, and noise."""

import random
import re
from contextlib import suppress
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

from autograder import Exercise
from autograder.judge.scoring import outcomes_of
from autograder.judge.typed import symbols_as_data
from autograder.student.checking import examine
from autograder.student.formulas.comparing import at, value_of
from autograder.student.formulas.points import points_for
from autograder.student.formulas.reading import read
from autograder.student.formulas.symbols import Symbols
from autograder.student.formulas.typesetting import as_mathml, as_text
from tests.course.material import PARTS
from tests.formulas import printing
from tests.formulas.questions import QUESTIONS, labelled


@cache
def part(name):
    right, symbols, *options = QUESTIONS[name]
    return Exercise("formulas", "Formulas").formula(name, right, symbols, **dict(*options))


def is_right(name, answer):
    """None where it goes to a marker."""
    verdict = part(name).judge(outcomes_of(part(name), answer))
    return None if verdict.undecided else verdict.share == 1


def checked(name, answer):
    return examine(part(name).public_spec(), {name: answer})


@pytest.mark.parametrize("file", ["answers.txt", "further_answers.txt"])
def test_students_formulas_get_no_wrong_verdict_and_nearly_all_are_decided(file):
    found = [(text, right, is_right(name, text)) for name, text, right in labelled(file)]
    assert [text for text, right, verdict in found if verdict not in (None, right)] == []
    assert sum(verdict is not None for _, _, verdict in found) >= 0.97 * len(found)


def test_random_expressions_read_back_in_each_notation():
    symbols, rng, count = Symbols(symbols_as_data(printing.DECLARED)), random.Random(1), 0
    point = points_for(symbols, 6)[3]
    while count < 400:
        with suppress(ArithmeticError, ValueError):
            printed = printing.expression(rng, {name: float(value) for name, value in point.items()}, 4)
            count += 1
            for text in printed[:3]:
                (tree,) = read(text, symbols)
                assert float(at(value_of(tree), point)[0]) == pytest.approx(printed.value, rel=1e-6), text
                again = read(as_text(tree), symbols)
                assert [float(at(value_of(each), point)[0]) for each in again] == [pytest.approx(printed.value)], text
                assert ElementTree.fromstring(as_mathml(tree)).tag == "math"


PIECES = re.findall(
    r"\S+",
    r"""( ) [ ] { } | || ‖ ^ _ ** * / + - = , . ! ' % @ # $ \ \\ \frac \sqrt \sum \sum_ \prod_{ \log \left( \right)
    \top \ne \in \infty \over \to \implies \text{ for in range( sum( max( norm( inv( eye( np. .T 0 1 2 99 1e999 0.5
    ½ ² ᵢ \hat Σ é 中 i j e I C pi inf exp sin tan log2 floor binom( solve( Sum( \delta_ : ٣""",
)


def noise(rng, texts):
    text = rng.choice(texts) if rng.random() < 0.8 else ""
    for _ in range(rng.randint(1, 3) if text else rng.randint(1, 12)):
        place, other = rng.randint(0, len(text)), rng.choice(texts)
        inserted = rng.choice([rng.choice(PIECES), rng.choice(PIECES) + " ", "", other[rng.randrange(len(other)) :]])
        text = text[:place] + inserted + text[place + rng.choice([0, 0, 1, 4]) :]
    return text


def fuzz(seed, count):
    """Damaged answers must each get a verdict and a card."""
    rng, texts = random.Random(seed), {}
    for name, text, _ in labelled("answers.txt"):
        texts.setdefault(name, []).append(text)
    for _ in range(count):
        name = rng.choice(list(texts))
        text = noise(rng, texts[name])
        yield name, text, is_right(name, text), checked(name, text)


def test_noise_meets_no_crash():
    found = list(fuzz(0, 1500))
    assert {verdict for _, _, verdict, _ in found} == {True, False, None}
    assert all(card._repr_html_() for *_, card in found)


@pytest.mark.parametrize(
    "text",
    [
        "x+" * 600 + "x",
        "(" * 400 + "x" + ")" * 400,
        "-" * 900 + "x",
        "|" * 400 + "x" + "|" * 399,
        "x^" * 400 + "x",
        "x*" * 400 + "x",
        r"\sqrt" * 190 + " x",
        "1/2x+" * 40 + "x",
        "9**9**9**9**9",
        "(10^9)!",
        r"\sum_{i=1}^{300}\sum_{j=1}^{300}\sum_{k=1}^{300} x",
        r"\sum_{i=1}^{\infty} x/i",
        "__import__('os').getcwd()",
    ],
    ids=lambda text: text[:12],
)
def test_what_is_beyond_the_limits_goes_to_a_marker(text):
    assert is_right("root", text) is None and not checked("root", text).ok


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("root", "(|x| + 1e90) - 1e90", True),
        ("root", "|x| + sin(pi)", True),
        ("root", "1e60*log(1 + 1e-60*|x|)", True),
        ("root", "|x| + 1e-20", False),
        ("root", "9**9**9", False),
        ("root", "min(|x|, 2.9)", None),
        ("root", "min(|x|, 29/10)", False),
        ("urn", "0.0667", None),
        ("urn", r"1/15 \approx 0.067", True),
        ("gap", "-0.7213*ln(1 - phi^2)", None),
        ("prior", r"1/2\lambda", None),
        ("prior", r"3/2\lambda", False),
        ("slope", "k/p - (n-k)/(1-p) = 0", None),
        ("slope", "k/q - (n-k)/(1-p) = 0", None),
        ("smoothing", r"\alpha x_t + (1-\alpha) x_t-1", None),
        ("gap", r"\log_2 1/\sqrt{1-\phi^2}", None),
        ("gap", "-ln(1-phi^2) * 1/2 ln 2", None),
        ("likelihood", "k log p + (n-k) log 1-p", None),
        ("fan", r"\sigma^2\Sigma_{j=0}^{h-1}\phi^2j", None),
        ("fan", "sigma^2 (1-phi^2^h)/(1-phi^2)", None),
        ("trig", r"4\sin^2\frac x2\cos^2\frac x2", True),
        ("gradient", "q - t", None),
        ("ridge", r"(X^TX + \lambda)^{-1}X^Ty", None),
    ],
)
def test_rounding_and_doubt_never_decide(name, text, verdict):
    assert is_right(name, text) is verdict


def test_the_notebooks_own_decimal_context_changes_nothing():
    with localcontext(prec=3, Emax=5):
        assert checked("root", "9^9^9^9").finding and is_right("gap", "-log(1 - phi^2, 4)")


def test_an_answer_may_be_a_number_or_a_sympy_expression():
    for number in (1 / 15, np.float64(1) / 15, Fraction(1, 15), Decimal(1) / 15, sympy.Rational(1, 15)):
        assert is_right("urn", number) is True and checked("urn", number).ok
    assert [is_right("urn", each) for each in (0, 0.09, np.int64(3), True, np.ones(3))] == [False] * 3 + [None] * 2
    phi, sigma, h, j, x, rate = sympy.symbols(r"\phi sigma h j x lamda")
    assert is_right("fan", sigma**2 * sympy.Sum(phi ** (2 * j), (j, 0, h - 1)))
    assert is_right("sigmoid", sympy.diff(1 / (1 + sympy.E**-x), x)) and is_right("root", abs(x))
    assert is_right("gap", sympy.Eq(x, -sympy.log(1 - phi**2, 2) / 2)) and is_right("prior", 1 / rate) is False


def test_check_shows_the_reading_and_treats_right_and_wrong_alike():
    right, wrong = checked("slope", r"\frac{k - np}{p(1-p)}"), checked("slope", r"\frac{k + np}{p(1-p)}")
    assert repr(right).replace("k - n", "k + n") == repr(wrong) and "(k - n*p)/(p*(1 - p))" in repr(right)
    assert "<mfrac>" in right._repr_html_()
    assert "`theta` is not a symbol of this question. You may use `p`, `k`, `n`." in repr(checked("slope", "k/theta"))
    assert "<b>x" not in checked("slope", "<b>x</b>")._repr_html_()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"\frac12\log_2(1-\phi^2)", "wrong sign"),
        (r"-2\log_2(\sqrt{1-\phi^2})", "Gaussian's entropy is lost"),
        (r"-\frac12\ln(1-\phi) - \frac12\ln(1+\phi)", "keeps 50%"),
        (r"-\frac12\log_{10}(1-\phi^2)", "base of your logarithm"),
        (r"\frac12\log_2\frac{\sigma^2}{\sigma^2(1-\phi^2)}", "write it without `sigma`"),
    ],
)
def test_a_wrong_formula_is_explained(text, said):
    gap = PARTS["entropy_gap"]
    verdict = gap.judge(outcomes := outcomes_of(gap, text))
    finding = gap.explain(verdict, outcomes)
    assert verdict.share < 1 and said in finding.as_text() and finding.read_as
