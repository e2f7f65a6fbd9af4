"""Turn a text into tokens, and set part of it aside for validation and testing."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .values import Array

ALPHABET = "abcdefghijklmnopqrstuvwxyz "
UNKNOWN = "<unk>"

_FEWEST_WORDS = 500
_LARGEST_VOCABULARY = 2000  # a table with a row and a column for each token then takes 32 MB
_FEWEST_DOCUMENTS = 20


def words(text: str) -> list[str]:
    """Lower-case words, numbers, full stops and commas."""
    return re.findall(r"\d+(?:[.,]\d+)+|[a-z\d]+(?:'[a-z]+)*|[.,]", _folded(text))


def letters(text: str) -> str:
    """The text in a–z and single spaces."""
    return " ".join(re.findall("[a-z]+", _folded(text).replace("'", "")))


def sentence(tokens: Iterable[str]) -> str:
    """Tokens joined for reading."""
    return re.sub(r" (?=[.,])", "", " ".join(tokens))


def _folded(text: str) -> str:
    """Lower case, without accents, and with one kind of apostrophe."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower().replace("’", "'")


class Corpus:
    """A text with one document a line. Of every ten documents, eight train, one validates and one tests.

    `train`, `valid` and `test` are arrays of ids into `vocabulary`. That starts with UNKNOWN, which stands for every
    word left out, and goes on with the commonest words that occur at least twice in training.
    """

    def __init__(self, text: str) -> None:
        if (found := len(letters(text).split())) < _FEWEST_WORDS:
            raise ValueError(f"The corpus needs at least {_FEWEST_WORDS} words of English, and has {found}.")
        # Very long lines are cut up, so that a text saved as one line still fills all three parts.
        longest = len(" ".join(text.split())) // _FEWEST_DOCUMENTS
        documents = [piece for line in text.splitlines() for piece in textwrap.wrap(line, longest)]
        self.train_text = "\n".join(document for place, document in enumerate(documents) if place % 10 < 8)
        self.valid_text, self.test_text = "\n".join(documents[8::10]), "\n".join(documents[9::10])

        commonest = Counter(words(self.train_text)).most_common(_LARGEST_VOCABULARY - 1)
        self.vocabulary = [UNKNOWN, *(word for word, count in commonest if count > 1)]
        self.size = len(self.vocabulary)
        self._ids = {word: place for place, word in enumerate(self.vocabulary)}
        self.train, self.valid, self.test = map(self.encode, (self.train_text, self.valid_text, self.test_text))

    def encode(self, text: str) -> Array:
        return np.array([self._ids.get(word, 0) for word in words(text)], dtype=int)

    def decode(self, ids: Iterable[int]) -> str:
        return sentence(self.vocabulary[int(token)] for token in ids)

    def shares(self, text: Array, length: int) -> Array:
        """For each token after the first `length`: of the training text's places with that context, the share that
        it follows. NaN where training has no such place."""
        known, asked = (
            np.ravel_multi_index(tuple(sliding_window_view(ids, length + 1).T), (self.size,) * (length + 1))
            for ids in (self.train, text)
        )
        # In sorted order, the runs of tokens that share a context lie together.
        first = asked - asked % self.size
        start, low, high, end = np.sort(known).searchsorted([first, asked, asked + 1, first + self.size])
        return np.asarray((high - low) / np.where(end > start, end - start, np.nan))
