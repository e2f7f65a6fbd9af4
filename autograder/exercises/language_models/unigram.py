"""A unigram model with add-k smoothing, and its perplexity on a text."""

import math
from collections import Counter

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("unigram", title="A unigram model")

TOY = [0, 1, 0, 1, 0, 2]


@exercise.reference(
    atol=1e-15,
    hints=[
        "Start from V counts, one for each id, including the ids that never occur.",
        "Once every count has gained k, what do they add up to?",
    ],
)
def unigram(ids: np.ndarray, V: int, k: float) -> list[float]:
    # With k as a ratio of integers, each probability is one exact division.
    extra, unit = float(k).as_integer_ratio()
    counts = Counter(ids.tolist())
    return [(counts[token] * unit + extra) / (len(ids) * unit + V * extra) for token in range(V)]


unigram.examples(
    ([0, 0, 2], 4, 0.5),
    (TOY, 3, 1),
    ([2, 1, 2, 2], 3, 2.0),
    ([1], 5, 0.2),
    ([0, 0], 1, 3.0),
    ([3, 3, 3, 1], 4, 0.001),
)


def _skewed_ids(rng: Rng, size: int, V: int) -> np.ndarray:
    return np.array(rng.permutation(V)[(V * rng.random(size) ** 3).astype(int)])


@unigram.cases("small vocabularies", weight=2)
def small(rng: Rng) -> Cases:
    for V, k in ((1, 0.5), (2, 1), (3, 0.25), (3, 2), (4, 0.1), (4, 1.0), (5, 1.5), (6, 0.7), (7, 3.0)):
        yield _skewed_ids(rng, int(rng.integers(5, 20)), V), V, k


@unigram.cases("tokens that never occur")
def unseen(rng: Rng) -> Cases:
    for size, k in ((1, 0.5), (2, 1), (4, 0.01), (6, 2.5)):
        yield rng.integers(0, 3, size), 6, k
        yield rng.integers(3, 7, size), 7, k


@unigram.cases("long texts, and very small and very large k")
def extremes(rng: Rng) -> Cases:
    for size, V, k in ((3000, 40, 1e-4), (300, 2000, 1e-4), (1000, 200, 100), (8, 5, 100.0), (9, 6, 1e-3)):
        yield _skewed_ids(rng, size, V), V, k


@unigram.misconception(try_next="Add up your probabilities. How many counts gained k?")
def adds_k_once(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Each of your counts gains k, but your total gains k only once."""
    return (np.bincount(ids, minlength=V) + k) / (len(ids) + k)


@unigram.misconception(try_next="What perplexity would your model give a text with one token that it has not seen?")
def no_smoothing(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your values are the plain relative frequencies, so k has no effect."""
    return np.bincount(ids, minlength=V) / len(ids)


@unigram.misconception(try_next="Add up your probabilities. What should the total be?")
def total_not_smoothed(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """You add k to the counts, but still divide by the length of the text."""
    return (np.bincount(ids, minlength=V) + k) / len(ids)


@unigram.misconception(try_next="Add up your probabilities for k = 1, then for k = 0.5.")
def total_gains_v(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your total gains V whatever k is, which is right only when k is 1."""
    return (np.bincount(ids, minlength=V) + k) / (len(ids) + V)


@unigram.misconception(try_next="Try ids [0, 0] with V = 3. How many probabilities should there be?", credit=0.5)
def vocabulary_from_text(ids: np.ndarray, V: int, k: float) -> np.ndarray:
    """Your vocabulary stops at the largest id in the text, so the tokens above it get no probability."""
    counts = np.bincount(ids) + k
    return np.array(counts / counts.sum())


@exercise.reference(
    hints=[
        "`probs` has an entry for each word of the vocabulary. You need one for each position in the text.",
        "Once you have those, you have already written the function that scores them.",
    ],
)
def unigram_perplexity(probs: np.ndarray, ids: np.ndarray) -> float:
    # A product over word types, each to the power of its share of the text.
    return math.prod(float(probs[token]) ** (-count / len(ids)) for token, count in Counter(ids.tolist()).items())


unigram_perplexity.examples(
    ([0.5, 0.25, 0.25], [0, 0, 0, 2]),
    ([4 / 9, 3 / 9, 2 / 9], [0, 2]),
    ([0.1, 0.9], [0]),
    ([0.25, 0.25, 0.25, 0.25], [3, 1, 1]),
    ([1.0], [0, 0]),
    ([0.1, 0.9], [0, 0, 1] * 200),
)


def _model(rng: Rng, V: int) -> np.ndarray:
    return (rng.multinomial(100 - V, rng.dirichlet(np.ones(V))) + 1) / 100


@unigram_perplexity.cases("short texts with repeated tokens", weight=2)
def repeated(rng: Rng) -> Cases:
    for V in (2, 2, 3, 3, 4, 5, 6, 8, 10):
        yield _model(rng, V), _skewed_ids(rng, V + int(rng.integers(1, 9)), V)


@unigram_perplexity.cases("single tokens and very rare ones")
def rare(rng: Rng) -> Cases:
    for V in (1, 3, 4, 9):
        yield _model(rng, V), rng.integers(0, V, 1)
    for tiny in (1e-4, 1e-7, 1e-10, 1e-12):
        yield [tiny, 0.25, 0.75 - tiny], rng.permutation([0, 2, 2, *rng.integers(0, 3, 3)])


@unigram_perplexity.cases("texts of thousands of tokens")
def long(rng: Rng) -> Cases:
    for size, V in ((1500, 20), (10_000, 50)):
        yield _model(rng, V), rng.integers(0, V, size)
    yield rng.dirichlet(np.ones(2000)), rng.integers(0, 2000, 1000)


@unigram_perplexity.misconception(try_next="Compare the texts [0, 2] and [0, 0, 0, 2]. Should they score the same?")
def mean_over_types(probs: np.ndarray, ids: np.ndarray) -> float:
    """You score each different word once, however often it occurs in the text."""
    return float(np.exp(-np.mean(np.log(probs[np.unique(ids)]))))


@unigram_perplexity.misconception(try_next="Keep the model and change the text. Does your result move?")
def scores_the_vocabulary(probs: np.ndarray, ids: np.ndarray) -> float:
    """You average over the model's whole vocabulary, and the text plays no part."""
    return float(np.exp(-np.mean(np.log(probs))))


@unigram_perplexity.misconception(try_next="Repeat the text twice over. Should its perplexity change?")
def divides_by_vocabulary_size(probs: np.ndarray, ids: np.ndarray) -> float:
    """You share the text's total surprise among the words of the vocabulary, not among the tokens of the text."""
    return float(np.exp(-np.sum(np.log(probs[ids])) / len(probs)))


@unigram_perplexity.misconception(try_next="Print the product for 1,000 tokens. Can you avoid forming it?", credit=0.5)
def text_probability_underflows(probs: np.ndarray, ids: np.ndarray) -> float:
    """Your formula is right, but on a long text the product of the probabilities rounds to 0."""
    return float(np.prod(probs[ids]) ** (-1 / len(ids)))


exercise.choice(
    "shuffled_text_under_unigram",
    right="a",
    wrong={
        "b": (
            "unigram_sees_grammar",
            "You notice the grammar, but does the model? Look at what the probability of each token depends on.",
        ),
        "c": (
            "shuffled_means_uniform",
            "Shuffling does not make all words equally common. The model still expects 'the' more than rare words.",
        ),
        "d": (
            "independence_rewards_shuffling",
            "Fitting the model's assumptions earns a text nothing. Write out the product before and after shuffling.",
        ),
    },
)
