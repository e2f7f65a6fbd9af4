"""The perplexity of a text, from the probabilities that a model gave its tokens."""

import math
from decimal import MIN_EMIN, Decimal, localcontext

import numpy as np

from autograder.judge.exercise import Cases, Exercise, Rng

exercise = Exercise("perplexity", title="Perplexity")


@exercise.reference(
    hints=[
        "A text in which every token has probability 1/6 must come out as 6, however long it is.",
        "A product of thousands of probabilities is too small for a float. What turns a product into a sum?",
        "Whichever base your logarithm has, undo it with the same base.",
    ],
)
def perplexity(probs: np.ndarray) -> float:
    # The definition itself, in decimals whose exponent cannot underflow.
    with localcontext(Emin=MIN_EMIN):
        return float(math.prod(map(Decimal, probs.tolist()), start=Decimal(1)) ** (Decimal(-1) / len(probs)))


perplexity.examples(
    ([0.5, 0.125],),
    ([0.01],),
    ([0.25, 0.25, 0.25],),
    ([1.0, 0.1, 0.5, 0.1],),
    ([1, 1],),
    ([0.5, 0.0, 0.5],),
    ([1e-30, 0.01],),
    ([0.1] * 500,),
)


def _probs(rng: Rng, size: int) -> np.ndarray:
    return rng.integers(1, 100, size) / 100


@perplexity.cases("short texts", weight=2)
def short(rng: Rng) -> Cases:
    for size in (1, 2, 2, 3, 4, 5, 7, 9, 12, 20):
        yield (_probs(rng, size),)


@perplexity.cases("certain, very unlikely and impossible tokens")
def edges(rng: Rng) -> Cases:
    for special in (1.0, 1.0, 1e-8, 1e-20, 1e-100, 0.0, 0.0):
        yield (rng.permutation([special, *_probs(rng, int(rng.integers(2, 6)))]),)
    yield (np.ones(3, dtype=int),)


@perplexity.cases("texts of thousands of tokens")
def long(rng: Rng) -> Cases:
    for size, scale in ((1000, 0.001), (2500, 0.1), (10_000, 1)):
        yield (_probs(rng, size) * scale,)


@perplexity.misconception(try_next="Try [0.5], then [0.5, 0.5]. Is the model any more puzzled per token by the second?")
def no_root(probs: np.ndarray) -> float:
    """Your values are one over the probability of the whole text, so they grow with its length."""
    return float(1 / np.prod(probs))


@perplexity.misconception(try_next="Do the probabilities of successive tokens combine by adding or by multiplying?")
def mean_of_reciprocals(probs: np.ndarray) -> float:
    """Your values are the ordinary average of 1/p, which lets one unlikely token outweigh all the others."""
    return float(np.mean(1 / probs))


@perplexity.misconception(try_next="Try [1, 0]. The model calls this text impossible: does your score show that?")
def reciprocal_of_mean(probs: np.ndarray) -> float:
    """Your values are one over the ordinary average of the probabilities, which hides very unlikely tokens."""
    return float(1 / np.mean(probs))


@perplexity.misconception(try_next="Try [0.25]. A fair choice among four should give 4.")
def e_to_the_bits(probs: np.ndarray) -> float:
    """Your logarithm has base 2, but you undo it with a power of e."""
    return float(np.exp(-np.mean(np.log2(probs))))


@perplexity.misconception(try_next="Try [0.25], which should give 4. Which base does `np.log` use?")
def two_to_the_nats(probs: np.ndarray) -> float:
    """Your logarithm has base e, but you undo it with a power of 2."""
    return float(2 ** -np.mean(np.log(probs)))


@perplexity.misconception(try_next="Try [0.01]. Is your result a number of nats or a number of choices?")
def stops_at_nats(probs: np.ndarray) -> float:
    """Your values are the mean surprise in nats, which is one step short of the perplexity."""
    return float(-np.mean(np.log(probs)))


@perplexity.misconception(try_next="Should a less likely text have a higher or a lower perplexity?")
def sign_lost(probs: np.ndarray) -> float:
    """Your values are a typical probability per token, so they fall as the model gets worse."""
    return float(np.exp(np.mean(np.log(probs))))


@perplexity.misconception(try_next="Print `0.1 ** 500`. How could you avoid ever forming that number?", credit=0.5)
def product_underflows(probs: np.ndarray) -> float:
    """Your formula is right, but on a long text the product of the probabilities rounds to 0."""
    return float(np.prod(probs.astype(float)) ** (-1 / len(probs)))


exercise.choice(
    "one_bad_token_effect",
    right="b",
    wrong={
        "a": (
            "one_token_scales_perplexity",
            "It is the probability of the whole text that changes by a factor of 100. Perplexity is per token.",
        ),
        "c": (
            "reciprocals_averaged",
            "That is what would happen to the ordinary average of 1/p. Probabilities combine by multiplying.",
        ),
        "d": (
            "only_worst_token_counts",
            "Perplexity is not set by the worst token: every token counts alike. Lengthen the text in the explorer.",
        ),
    },
)
