"""Worked values, input strategies and a second right answer, in another style, for each function."""

import math
import statistics
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

TOY = [0, 1, 0, 1, 0, 2]
TOY_TABLE = [[1 / 6, 1 / 2, 1 / 3], [3 / 5, 1 / 5, 1 / 5], [1 / 3, 1 / 3, 1 / 3]]
LOGITS = np.log([0.5, 0.3, 0.15, 0.05])

WORKED = {
    "perplexity": [(([0.01],), 100.0), (([0.5, 0.125],), 4.0)],
    "softmax_t": [(([2, 1, 0], 0.5), [0.8668133322, 0.1173104278, 0.0158762400]), (([4, 1, 4], 0), [0.5, 0, 0.5])],
    "unigram": [((TOY, 3, 1), [4 / 9, 3 / 9, 2 / 9])],
    "unigram_perplexity": [(([4 / 9, 3 / 9, 2 / 9], [0, 2]), 3.1819805153)],
    "bigram": [((TOY, 3, 1), TOY_TABLE)],
    "generate": [((TOY_TABLE, 0, [0.5, 0.1, 0.9]), [1, 0, 2])],
    "filter_probs": [
        ((LOGITS, 1, None, 0.7), [0.625, 0.375, 0, 0]),
        ((LOGITS, 0.001, None, None), [1, 0, 0, 0]),
        ((LOGITS, 1, 1, None), [1, 0, 0, 0]),
        ((LOGITS, 1, None, 0.01), [1, 0, 0, 0]),
    ],
    "draw": [(([0.625, 0.375, 0, 0], 0.7), 1), (([0.625, 0.375, 0, 0], 0.625), 1)],
    "distinct_n": [((TOY, 2), 3 / 5)],
    "char_perplexity": [(("ababac", "abac", 3, 1), 11.8392004235)],
    "trigram_perplexity": [((TOY, [0, 1, 0, 2], 3, 1), 2.0412414523)],
    "best_k": [((TOY, [0, 1, 0, 1, 1], 3, [0.01, 0.5, 10]), 0.5)],
}

smoothing = st.floats(1e-4, 100)
logits = st.lists(st.integers(-30, 30) | st.integers(-10_000, 10_000), min_size=1, max_size=12).map(
    lambda tenths: [each / 10 for each in tenths]
)
temperatures = st.floats(0.001, 1000)
# Sixty-fourths add up exactly, so draws may fall on a boundary.
uniforms = st.integers(0, 63).map(lambda count: count / 64)


def ids(V, fewest=1):
    return st.lists(st.integers(0, V - 1), min_size=fewest, max_size=30)


def shares(V):
    cuts = st.lists(st.integers(0, 64), min_size=V - 1, max_size=V - 1)
    return cuts.map(lambda chosen: np.diff([0, *sorted(chosen), 64]) / 64)


def for_a_vocabulary(arguments):
    return st.integers(1, 6).flatmap(lambda V: st.tuples(*arguments(V)))


def has_a_clear_winner(case):
    train, valid, V, grid = case
    best, *others = sorted(trigram_perplexity(train, valid, V, k) for k in grid)
    return all(other > best * (1 + 1e-9) for other in others)


STRATEGIES = {
    "perplexity": st.tuples(st.lists(st.floats(1e-100, 1) | st.sampled_from([0.0, 0.5, 1.0]), min_size=1)),
    "softmax_t": st.tuples(logits, st.just(0) | temperatures),
    "unigram": for_a_vocabulary(lambda V: (ids(V), st.just(V), smoothing)),
    "unigram_perplexity": for_a_vocabulary(lambda V: (shares(V).map(lambda p: (p + 1e-9) / (1 + V * 1e-9)), ids(V))),
    "bigram": for_a_vocabulary(lambda V: (ids(V), st.just(V), smoothing)),
    "generate": for_a_vocabulary(
        lambda V: (st.lists(shares(V), min_size=V, max_size=V), st.integers(0, V - 1), st.lists(uniforms, min_size=1))
    ),
    # No sum of twelve or fewer equal shares is a number of hundred-and-firsts.
    "filter_probs": st.tuples(
        logits, temperatures, st.none() | st.integers(1, 14), st.none() | st.integers(1, 100).map(lambda n: n / 101)
    ),
    "draw": for_a_vocabulary(lambda V: (shares(V), uniforms)),
    "distinct_n": for_a_vocabulary(lambda V: (ids(V, 0), st.integers(1, 6))),
    "char_perplexity": st.tuples(st.text("ab "), st.text("abz ", min_size=5), st.integers(1, 5), smoothing),
    "trigram_perplexity": for_a_vocabulary(lambda V: (ids(V, 3), ids(V, 3), st.just(V), smoothing)),
    "best_k": st.tuples(ids(2, 8), ids(3, 8), st.integers(3, 50), st.lists(smoothing, min_size=1, max_size=5)).filter(
        has_a_clear_winner
    ),
}


def perplexity(probs):
    return math.inf if min(probs) == 0 else 1 / statistics.geometric_mean(map(float, probs))


def softmax_t(logits, T):
    if T == 0:
        return [Fraction(int(z == max(logits)), list(logits).count(max(logits))) for z in logits]
    return tuple(np.exp(logits / T - np.logaddexp.reduce(logits / T)))


def unigram(ids, V, k):
    probs = [k / (len(ids) + k * V)] * V
    for token in ids:
        probs[token] += 1 / (len(ids) + k * V)
    return probs


def unigram_perplexity(probs, ids):
    return 2 ** (-sum(math.log2(probs[token]) for token in ids) / len(ids))


def bigram(ids, V, k):
    return [unigram([ids[i + 1] for i in range(len(ids) - 1) if ids[i] == a], V, k) for a in range(V)]


def draw(probs, u):
    return np.float64(sum(math.fsum(probs[: i + 1]) <= u for i in range(len(probs))))


def generate(table, start, uniforms):
    for u in uniforms:
        start = int(draw(table[start], u))
        yield start


def filter_probs(logits, T, top_k, top_p):
    ranked = sorted(range(len(logits)), key=lambda i: (-logits[i], i))[:top_k]
    kept = {}
    for token, share in zip(ranked, softmax_t(logits[ranked], T), strict=True):
        kept[token] = share
        if top_p is not None and sum(kept.values()) >= top_p:
            break
    return [kept.get(token, 0) / sum(kept.values()) for token in range(len(logits))]


def distinct_n(tokens, n):
    grams = [" ".join(map(str, tokens[end - n : end])) for end in range(n, len(tokens) + 1)]
    return Fraction(sum(gram not in grams[:i] for i, gram in enumerate(grams)), max(len(grams), 1))


def scan(train, text, order, V, k):
    """Search the whole training text afresh for each token."""
    nats = 0.0
    for start in range(len(text) - order + 1):
        *context, token = text[start : start + order]
        after = [train[i + order - 1] for i in range(len(train) - order + 1) if train[i : i + order - 1] == context]
        nats += math.log(len(after) + k * V) - math.log(after.count(token) + k)
    return math.exp(nats / (len(text) - order + 1))


def char_perplexity(train, text, order, k):
    return scan(list(train), list(text), order, 27, k)


def trigram_perplexity(train, valid, V, k):
    return scan(list(map(int, train)), list(map(int, valid)), 3, V, k)


def best_k(train, valid, V, grid):
    return min((trigram_perplexity(train, valid, V, k), k) for k in grid)[1]
