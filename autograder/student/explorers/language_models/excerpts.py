"""The pieces of the corpus that these explorers draw on, each prepared once."""

from functools import cache

import numpy as np

from ...datasets import load_corpus
from ...text import Corpus, words
from ...values import Array


@cache
def corpus() -> Corpus:
    return Corpus(load_corpus())


@cache
def opening(most_words: int) -> tuple[list[str], Array]:
    """The vocabulary and ids of the longest opening with this many different words. It needs no unknown token."""
    known: dict[str, int] = {}
    ids = []
    for word in words(corpus().train_text):
        if word not in known and len(known) == most_words:
            break
        ids.append(known.setdefault(word, len(known)))
    return list(known), np.array(ids)
