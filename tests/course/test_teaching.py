"""What the notebooks' prose says, against what the code beside it gives."""

import io
import re
from contextlib import chdir, redirect_stdout
from functools import cache

import matplotlib
import numpy as np
import pytest

from autograder.course.lessons import lessons
from autograder.student.text import Corpus
from tests.course.material import PARTS, SOURCE, code_cells, exercises, model

# The exercise, a figure in its prose, and the code that must give that figure.
FIGURES = [
    ("urn", "0.0253", "p_all_red(26, 26, 5)"),
    ("base-rate", "0.019", "posterior(0.001, 0.99, 0.95)"),
    ("bernoulli-mle", "2.3", "np.exp(log_likelihood(0.7, 7, 10) - log_likelihood(0.5, 7, 10))"),
    ("map-ridge", "0.999", "map_weights(np.array([[1, 1], [2, 2], [3, 3]]), np.array([2, 4, 6]), 0.01, 1)[1]"),
    ("entropy", "0.811", "entropy_bits(np.array([0.75, 0.25]))"),
    ("kl", "2.33", "kl_bits(np.array([0.5, 0.5]), np.array([0.99, 0.01]))"),
    ("cross-entropy", "1.35", "cross_entropy_bits(np.array([0.7, 0.3]), np.array([0.95, 0.05]))"),
    ("kl-curve", "0.202", "kl_curve(0.8, [0.95])[0]"),
    ("softmax-gradient", "1.7236", "loss / np.log(2)"),
    ("perplexity", "10.05", "perplexity([0.99, 0.01])"),
    ("temperature", "0.993", "softmax_t(np.array([1, 0]), 0.2)[0]"),
    ("unigram", "174", "unigram_perplexity(word_probs, corpus.valid)"),
    ("bigram", "21,831", "len(set(zip(corpus.train, corpus.train[1:])))"),
    ("sampler", "473", "np.count_nonzero(filter_probs(-np.log(np.arange(1, 1001)), 1, None, 0.9))"),
    ("text-surprise", "6.3", "char_perplexity(train_letters, samples['real prose'], 3, 0.1)"),
    ("text-surprise", "137", "char_perplexity(train_letters, samples['random letters'], 3, 0.1)"),
    ("trigram-k", "0.005", "trigram_k"),
    ("trigram-k", "54", "100 * np.mean(~(corpus.shares(corpus.test, 2) > 0))"),
    ("trigram-k", "67", "interpolated(testing, best)"),
    ("ar1-entropy", "1.198", "ar1_predictability(0.9, 1)[1]"),
    ("leak-free-scaling", "-0.45", "leaky_split_scale(ppm, len(ppm) * 3 // 4)[0].mean()"),
    ("kalman-step", "0.27", "weight"),
    ("return-to-go", "0.57", "returns_to_go(np.append(np.zeros(49), 100), 0.9)[0]"),
]


@cache
def after_demonstrations(assignment):
    matplotlib.use("agg")
    namespace = dict(model(assignment))
    with chdir(SOURCE / assignment), redirect_stdout(io.StringIO()):
        for cell in code_cells(assignment):
            if cell["metadata"].get("tags") and not re.search(r"explore\(|progress\(|plt\.", cell["source"]):
                exec(cell["source"], namespace)
    return namespace


def prose(exercise):
    return "\n".join(cell.source for cell in lessons()[exercise].cells if cell.cell_type == "markdown")


@pytest.mark.parametrize(("exercise", "figure", "code"), FIGURES)
def test_a_figure_in_the_prose_is_what_the_code_gives(exercise, figure, code):
    value = eval(code, after_demonstrations(lessons()[exercise].chapter.name))
    assert f"{value:,.{len(figure.partition('.')[2])}f}" == figure and figure in prose(exercise)


def test_the_demonstrations_show_what_the_prose_says_of_them():
    errors = after_demonstrations("time-series")["errors"]
    ratios = {record: leaky / honest for record, (honest, leaky) in errors.items()}
    assert ratios["co2"] > 3 and ratios["tbill"] < 1 and ratios["nile"] < 1
    ranking = "interpolated(testing, best), bigram_score(bigram_k, corpus.test), unigram_score(1, corpus.test)"
    scores = eval(f"[{ranking}, trigram_score]", after_demonstrations("language-models"))
    assert scores == sorted(scores)


@pytest.mark.parametrize("exercise", [exercise for _, exercise in exercises()])
def test_an_exercise_settles_its_guess_and_stands_alone(exercise):
    text = prose(exercise)
    landmarks = [text.index(each) for each in ("**Guess first.**", "**Task.**", "Settle your guess", "**Take away.**")]
    assert landmarks == sorted(landmarks)
    assert not re.search(r"(?i)(section|exercise)s? \d|this chapter|(next|last|first) (section|exercise)", text)


def test_every_notebook_explains_itself_in_the_same_words():
    assert len({lessons()[exercise].chapter.opening["how"].source for _, exercise in exercises()}) == 1


def test_the_warm_up_is_sound():
    assert [fault for name in ("share_above", "what_a_mask_keeps") for fault in PARTS[name].audit()] == []
    assert model("warm-up")["share_above"](np.array([3, 8, 1, 9]), 2) == 0.75


def test_a_token_s_share_is_counted_among_those_that_followed_its_context():
    corpus = Corpus("one two one three one two four.\n" * 100)
    assert corpus.shares(corpus.encode("one two one four"), 1) == pytest.approx([2 / 3, 1 / 2, 0])
    assert corpus.shares(corpus.encode("two two one three"), 2) == pytest.approx([np.nan, 1], nan_ok=True)
