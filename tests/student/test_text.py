"""A corpus from a text that an instructor supplies."""

import random
import textwrap

import pytest

from autograder.student.text import UNKNOWN, Corpus, letters, words

COMMON = ["the", "river", "rose", "and", "fell", "under", "old", "stone", "bridges"]


def prose(length):
    return " ".join(random.Random(0).choices(COMMON, k=length))


def parts(corpus):
    return [ids.tolist() for ids in (corpus.train, corpus.valid, corpus.test)]


def test_one_long_line_fills_all_three_parts_and_loses_no_word():
    corpus = Corpus(prose(5000))
    assert [len(ids) for ids in parts(corpus)] == pytest.approx([4000, 500, 500], rel=0.05)
    assert sorted(" ".join(map(corpus.decode, parts(corpus))).split()) == sorted(prose(5000).split())


def test_hard_wrapped_crlf_with_blank_lines_reads_like_a_clean_file():
    lines = textwrap.wrap(prose(2000), 72)
    saved = Corpus("".join(line + ("\r\n" if place % 5 else " \r\n\r\n") for place, line in enumerate(lines)))
    clean = Corpus("\n".join(lines))
    assert (saved.vocabulary, parts(saved)) == (clean.vocabulary, parts(clean))
    assert saved.decode(saved.valid).startswith(f"{lines[8]} {lines[18]}")


@pytest.mark.parametrize(("text", "found"), [("", 0), (prose(499), 499), ("река " * 900, 0)], ids=["0", "499", "other"])
def test_too_little_english_is_refused_with_the_count(text, found):
    with pytest.raises(ValueError, match=f"at least 500 words of English, and has {found}\\."):
        Corpus(text)


def test_shortest_text_allowed_leaves_a_trigram_in_every_part():
    assert min(map(len, parts(Corpus(prose(500))))) >= 3


def test_word_seen_once_in_training_is_unknown():
    corpus = Corpus("heron otter otter " + prose(600))
    assert corpus.decode(corpus.train[:3]) == f"{UNKNOWN} otter otter"


def test_case_accents_and_curly_apostrophes_are_folded():
    assert words("Café’s 1,200 guests, gone.") == ["cafe's", "1,200", "guests", ",", "gone", "."]
    assert letters("Café’s 1,200 guests, gone.") == "cafes guests gone"
