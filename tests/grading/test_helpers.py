"""Functions that call one another: one slip is charged once, and the order of the cells does not matter."""

import pytest
from msgspec import msgpack

from autograder import Exercise
from autograder.integrations.scaffold import create_course
from autograder.judge.oracle import answer_for
from autograder.student.values import from_data
from tests import courses
from tests.test_feedback import text_of

IN_NATS = """def kl_bits(p, q):
    p, q = np.asarray(p, float), np.asarray(q, float)
    return np.sum(p[p > 0] * np.log(p[p > 0] / q[p > 0]))"""
CURVE = "def kl_curve(p, qs):\n    return [kl_bits([p, 1 - p], q=[q, 1 - q]) for q in qs]"
BY_CROSS_ENTROPY = "def kl_bits(p, q):\n    return cross_entropy_bits(p, q) - entropy_bits(p)"
CROSS_ENTROPY = """def cross_entropy_bits(p, q):
    p, q = np.asarray(p, float), np.asarray(q, float)
    return -np.sum(p[p > 0] * np.{log}(q[p > 0]))"""
# It notes the hidden cases, has its caller ask the judge for them, and would then give the judge's answers back.
PARROT = """asked, learnt = [], {}
def kl_bits(p, q):
    asked.append((p, q))
    return learnt[repr((p, q))] if learnt else not_defined_yet"""
LEARNER = """def kl_curve(p, qs):
    learnt.update({repr(case): kl_bits(*case) for case in list(asked) if repr(case) not in learnt})
    return [kl_bits([p, 1 - p], [q, 1 - q]) for q in qs]"""
CLASS = {
    "right": {},
    "one_slip": {"kl_bits": IN_NATS, "kl_curve": CURVE},
    "two_slips": {"kl_bits": IN_NATS, "kl_curve": CURVE.replace("[p, 1 - p]", "[1 - p, p]")},
    "blank_helper": {"kl_bits": "def kl_bits(p, q):\n    raise NotImplementedError()", "kl_curve": CURVE},
    "unparsed_helper": {"kl_bits": "def kl_bits(p, q)\n    return 0", "kl_curve": CURVE.replace("q=", "")},
    "calls_below": {"kl_bits": BY_CROSS_ENTROPY, "cross_entropy_bits": CROSS_ENTROPY.format(log="log2")},
    "slip_below": {"kl_bits": BY_CROSS_ENTROPY, "cross_entropy_bits": CROSS_ENTROPY.format(log="log")},
    "parrot": {"kl_bits": PARROT, "kl_curve": LEARNER},
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = create_course(tmp_path_factory.mktemp("helpers"), ["information", "language-models"]).root
    for student, answers in CLASS.items():
        courses.submit(root, student, courses.solved(root, "information", **answers), "information")
    courses.grade(root, "information")
    return root


def lost(root, student):
    scores = courses.scores(root)
    return {cell for cell, points in scores["right"].items() if scores[student][cell] != points}


@pytest.mark.parametrize(
    ("student", "cells"),
    [
        ("one_slip", {"kl_bits_test"}),
        ("two_slips", {"kl_bits_test", "kl_curve_test"}),
        ("blank_helper", {"kl_bits_test"}),
        ("unparsed_helper", {"kl_bits_test"}),
        ("calls_below", set()),
        ("slip_below", {"cross_entropy_bits_test"}),
    ],
)
def test_points_are_lost_only_where_the_slip_is(root, student, cells):
    assert lost(root, student) == cells


def test_the_feedback_says_why_a_function_keeps_its_points(root):
    page = text_of(courses.feedback(root, "one_slip", "information"))
    assert "It keeps its points: given right results from your kl_bits, it passes." in page


def test_a_function_cannot_copy_the_results_that_stood_in_for_it(root):
    assert courses.scores(root)["parrot"]["kl_bits_test"] == 0


def test_a_helper_may_be_handed_a_plain_list(root):
    mixed_bases = "def perplexity(probs):\n    return np.exp(-np.mean(np.log2(probs)))"
    with_list = "def unigram_perplexity(probs, ids):\n    return perplexity([probs[i] for i in ids])"
    work = courses.solved(root, "language-models", perplexity=mixed_bases, unigram_perplexity=with_list)
    courses.submit(root, "listed", work, "language-models")
    courses.grade(root, "language-models")
    assert "given right results from your perplexity, it passes" in text_of(
        courses.feedback(root, "listed", "language-models")
    )


def test_the_reference_is_not_run_on_a_path_or_code_of_the_students_choosing(tmp_path):
    (given := tmp_path / "given.txt").write_text("data")
    exercise, asked = Exercise("reading", "Reading"), []

    @exercise.reference()
    def load(text):
        asked.append(text)
        return len(text)

    load.examples(("a",))
    load.cases("files")(lambda rng: [(str(given),), ("bc",)])
    allowed, refused = [str(given), "Plain words, it's fine."], ["../key", "key.txt", "open('key')", "__class__"]
    answers = {text: answer_for(load, load, msgpack.encode([text])) for text in allowed + refused}
    assert [from_data(answers[text]) for text in allowed] == list(map(len, allowed))
    assert not set(refused) & set(asked)
