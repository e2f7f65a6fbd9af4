"""Put answers in an order in which each is like the one before it."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

_MOST_TOKENS = 400


def in_order_of_likeness(texts: Mapping[str, str]) -> list[str]:
    """The keys. It starts from the most typical answer, and goes each time to the nearest that is left."""
    keys = sorted(texts)
    if len(keys) < 3:
        return keys
    vectors = _vectors([texts[key] for key in keys])
    by_term = vectors.T.tocsr()
    left, order = np.ones(len(keys), bool), []
    likeness = vectors @ vectors.sum(axis=0)
    for _ in keys:
        nearest = int(np.argmax(np.where(left, likeness, -1)))
        order.append(keys[nearest])
        left[nearest] = False
        row = slice(vectors.indptr[nearest], vectors.indptr[nearest + 1])
        likeness = vectors.data[row] @ by_term[vectors.indices[row]]
    return order


def _vectors(texts: list[str]) -> csr_array:
    """TF-IDF over words, symbols and pairs of them, with each row of length 1."""
    terms: dict[object, int] = {}
    rows, columns, counts = [], [], []
    for row, text in enumerate(texts):
        tokens = re.findall(r"\w+|[^\w\s]", text[: 20 * _MOST_TOKENS].lower())[:_MOST_TOKENS] or [""]
        for term, count in Counter([*tokens, *pairwise(tokens)]).items():
            rows.append(row)
            columns.append(terms.setdefault(term, len(terms)))
            counts.append(count)
    weights = (1 + np.log(counts)) * np.log(1 + len(texts) / np.bincount(columns))[columns]
    lengths = np.sqrt(np.bincount(rows, weights**2))
    return csr_array((weights / lengths[rows], (rows, columns)))
