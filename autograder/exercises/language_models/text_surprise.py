"""The perplexity of a string under a character n-gram model."""

import math
import re
from fractions import Fraction
from functools import cache

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("text-surprise", title="How surprising is a text?")

ALPHABET = "abcdefghijklmnopqrstuvwxyz "


@exercise.reference(
    hints=[
        "Go through `train` once. For each window of `order` characters, count the window and count its context.",
        "Each window of `text` then gives one probability, whether or not training ever saw it.",
        "With order 1 the context is the empty string, and every character of `train` follows it.",
    ],
)
def char_perplexity(train: str, text: str, order: int, k: float) -> float:
    @cache
    def followers(context: str) -> list[str]:
        return re.findall(f"(?={context}(.))", train)

    extra, unit = float(k).as_integer_ratio()
    scored = [(followers(text[end - order + 1 : end]), text[end]) for end in range(order - 1, len(text))]
    chance = Fraction(
        math.prod(seen.count(letter) * unit + extra for seen, letter in scored),
        math.prod(len(seen) * unit + len(ALPHABET) * extra for seen, _ in scored),
    )
    return math.exp((math.log(chance.denominator) - math.log(chance.numerator)) / len(scored))


char_perplexity.examples(
    ("ababac", "abac", 3, 1),
    ("abab", "abz", 2, 0.5),
    ("aaaa", "aaa", 2, 0.1),
    ("a cab", "b a", 1, 2.0),
    ("the cat", "he", 2, 0.01),
    ("", "hello", 2, 1.0),
    (" to be ", " to go ", 4, 0.5),
    ("a" * 20, "z" * 70, 1, 1e-4),
)


def _prose(rng: Rng, size: int) -> str:
    return " ".join(rng.choice(["the", "then", "hen", "a", "banana", "nan", "ant", "heat", "eat"], size))[:size]


def _noise(rng: Rng, size: int, alphabet: str) -> str:
    return "".join(rng.choice(list(alphabet), size))


@char_perplexity.cases("bigrams and trigrams", weight=2)
def ordinary(rng: Rng) -> Cases:
    for order in (2, 3):
        for k in (1, 0.5, 0.05, 2.0):
            yield _prose(rng, 40), _prose(rng, 12), order, k
        yield _noise(rng, 20, "ab"), _noise(rng, 9, "ab"), order, 0.3


@char_perplexity.cases("unseen characters and very short strings")
def unseen(rng: Rng) -> Cases:
    for train_size, text_size, order in ((0, 4, 1), (2, 5, 3), (3, 3, 3), (15, 2, 2), (12, 1, 1)):
        yield _noise(rng, train_size, "ab"), _noise(rng, text_size, "ab"), order, 0.5
    for order in (1, 2, 3):
        yield _prose(rng, 30), f" {_prose(rng, 7)}{_noise(rng, 3, 'qxz')}  ", order, 0.1


@char_perplexity.cases("other orders, long strings and extreme k")
def extremes(rng: Rng) -> Cases:
    for order, k in ((1, 1e-4), (1, 100), (4, 0.01), (5, 1e-4)):
        yield _prose(rng, 200), _prose(rng, 40), order, k
    yield _prose(rng, 1000), _prose(rng, 100), 3, 100.0
    yield _prose(rng, 400), _noise(rng, 600, ALPHABET), 2, 0.01


def _char_counts(train: str, text: str, order: int) -> list[tuple[int, int]]:
    """For each n-gram of the text, its count and its context's count."""
    grams: dict[str, int] = {}
    contexts: dict[str, int] = {}
    for i in range(len(train) - order + 1):
        gram = train[i : i + order]
        grams[gram] = grams.get(gram, 0) + 1
        contexts[gram[:-1]] = contexts.get(gram[:-1], 0) + 1
    scored = [text[i : i + order] for i in range(len(text) - order + 1)]
    return [(grams.get(gram, 0), contexts.get(gram[:-1], 0)) for gram in scored]


def _char_surprises(counts: list[tuple[int, int]], k: float, V: int) -> np.ndarray:
    return np.array(-np.log([(seen + k) / (total + k * V) for seen, total in counts]))


@char_perplexity.misconception(try_next="With an empty `train`, try texts of 3 and of 6 letters. Should they differ?")
def not_per_character(train: str, text: str, order: int, k: float) -> float:
    """Your values are one over the probability of the whole text, so they grow with its length."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, 27).sum()))


@char_perplexity.misconception(try_next="Add 'qzx' to the end of a text. Should its perplexity stay the same?")
def unseen_skipped(train: str, text: str, order: int, k: float) -> float:
    """You leave out the n-grams that training never saw, which are the most surprising ones."""
    counts = [(seen, total) for seen, total in _char_counts(train, text, order) if seen]
    return float(np.exp(_char_surprises(counts, k, 27).mean()))


@char_perplexity.misconception(try_next="Train on 'aaaa'. How many characters could come next in a new text?")
def alphabet_from_training(train: str, text: str, order: int, k: float) -> float:
    """You take V from the characters that occur in `train`, though the alphabet is fixed."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, len(set(train))).mean()))


@char_perplexity.misconception(try_next="With an empty `train`, should 'aaa' and 'abc' score differently?")
def alphabet_from_text(train: str, text: str, order: int, k: float) -> float:
    """You take V from the characters that occur in the two strings, though the alphabet is fixed."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, len(set(train + text))).mean()))


@char_perplexity.misconception(try_next="Try an empty `train`. How many characters can come next?", credit=0.5)
def space_not_counted(train: str, text: str, order: int, k: float) -> float:
    """Your alphabet has 26 characters, but the model has to predict spaces too."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, 26).mean()))


@char_perplexity.misconception(try_next="Try an empty `train`. What probability does each character get?")
def context_gains_k_once(train: str, text: str, order: int, k: float) -> float:
    """Each character's count gains k, but the context's total gains k only once."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, 1).mean()))


@char_perplexity.misconception(try_next="With order 3, how many characters of 'abac' are predicted?", credit=0.5)
def divides_by_text_length(train: str, text: str, order: int, k: float) -> float:
    """You average over all the characters of the text, including the first ones, which are never scored."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order), k, 27).sum() / len(text)))


@char_perplexity.misconception(try_next="A bigram model has order 2. How many characters does it look back?")
def order_as_context_length(train: str, text: str, order: int, k: float) -> float:
    """Your contexts have `order` characters, but the order includes the character being predicted."""
    return float(np.exp(_char_surprises(_char_counts(train, text, order + 1), k, 27).mean()))


@char_perplexity.misconception(try_next="Print `'aaaa'.count('aa')`. How many windows of 'aaaa' read 'aa'?", credit=0.5)
def uses_str_count(train: str, text: str, order: int, k: float) -> float:
    """Your counts match `str.count`, which skips overlapping matches and includes a context that ends `train`."""
    grams = [text[i : i + order] for i in range(len(text) - order + 1)]
    return float(np.exp(_char_surprises([(train.count(g), train.count(g[:-1])) for g in grams], k, 27).mean()))


@char_perplexity.misconception(try_next="Print `(1 / 27) ** 300`. Can you avoid forming that number?", credit=0.5)
def product_underflows(train: str, text: str, order: int, k: float) -> float:
    """Your formula is right, but on a long text the product of the probabilities rounds to 0."""
    probs = [(seen + k) / (total + k * 27) for seen, total in _char_counts(train, text, order)]
    return float(np.prod(probs) ** (-1 / len(probs)))


exercise.choice(
    "gibberish_under_word_model",
    right="a",
    wrong={
        "b": (
            "random_letters_always_worst",
            "The word model never sees the spelling. Encode the gibberish and look at the ids that it receives.",
        ),
        "c": (
            "unknown_words_impossible",
            "The unknown token has a count like any other. How often does it occur in the training text?",
        ),
        "d": (
            "gibberish_scores_like_uniform",
            "V is the score of a model that knows nothing. This model has counts, and one of them is for `<unk>`.",
        ),
    },
)
