"""Take the class's names, ids and addresses out of what students wrote."""

import ast
import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

from autograder.gradebook.students import Student

_STAND_IN = "someone"
# Ordinary words of error messages that are also people's names.
_PROSE = {"an", "be", "by", "can", "do", "line", "long", "mark", "may", "no", "on", "so", "the", "to", "true", "will"}
_COMMENT = re.compile(r"[ \t]*#[^\n]*")
_WORD = re.compile(r"\w+(?:[-.@'’+]\w+)*")  # as wide as an id or an e-mail address
_PIECE = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")  # "myAnn_2" is my, Ann and 2


class Anonymiser:
    def __init__(self, students: Iterable[Student], instructors_code: str) -> None:
        """The words of Python and of the instructor's code stay: `max` points at nobody, though Max is in the class."""
        self._innocent = {*re.findall(r"\w+", instructors_code), *keyword.kwlist, *vars(builtins)}
        self._names = set[str]()
        for each in students:
            first, last, email = each.first_name or "", each.last_name or "", each.email or ""
            words = re.findall(r"\w+", _unaccented(f"{first} {last}"))
            joined = (first, last, first + last)
            ids = (each.id, each.lms_user_id or "", email, email.partition("@")[0])
            self._names |= {_squashed(name) for name in (*words, *joined, *ids)}
        # An initial or a small number is in everyone's code.
        self._names -= {name for name in self._names if re.fullmatch(r"[a-z]?|\d\d?", name)}
        # A short name counts only as a whole word, since "Li" is inside "list".
        self._long = {name for name in self._names if len(name) >= (6 if name.isdigit() else 4) or not name.isascii()}
        self._lengths = {len(name) for name in self._long}

    def code(self, source: str) -> str:
        """Comments and docstrings go altogether, since they hold nicknames that no roster knows."""
        try:
            tree = ast.parse(source)
            for node in ast.walk(tree):
                if isinstance(body := getattr(node, "body", None), list):
                    body[:] = [each for each in body if not _is_prose(each)] or [ast.Pass()]
            source = ast.unparse(tree)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            source = re.sub(r"""(?s)('''|\"\"\").*?(\1|$)|#[^\n]*""", "", source)
        return self.text(source)

    def text(self, text: str) -> str:
        return _WORD.sub(self._without_names, unicodedata.normalize("NFC", text))

    def message(self, text: str, source: str) -> str:
        """What Python, a library or we said about this code. It may quote one of its lines, comment and all."""
        for comment in sorted(_COMMENT.findall(source), key=len, reverse=True):
            text = text.replace(comment.rstrip(), "") if comment.strip("# \t") else text
        text = re.sub(r"`[^`\n]*`?", lambda quoted: re.sub(r"\s*#[^`]*", "", quoted[0]), text)  # if it was cut short
        written = set(re.findall(r"\w+", source))

        def unless_prose(found: re.Match[str]) -> str:
            """ "Max absolute difference" is NumPy speaking, unless the student wrote "Max"."""
            word = found[0]
            ordinary = word.lower() in _PROSE or word.lower() in self._innocent
            in_a_sentence = re.match(r" [a-z]", found.string[found.end() :])
            return word if ordinary and in_a_sentence and word not in written else self._without_names(found)

        return _WORD.sub(unless_prose, unicodedata.normalize("NFC", text))

    def _without_names(self, found: re.Match[str]) -> str:
        word = found[0]
        unknown = [each for each in re.findall(r"\w+", word) if each not in self._innocent]
        pieces = (piece for each in unknown for piece in (each, *_PIECE.findall(_unaccented(each))))
        whole = _squashed(word)
        inside = (whole[start : start + length] for length in self._lengths for start in range(len(whole)))
        named = unknown and not (
            self._names.isdisjoint([whole, *map(_squashed, pieces)]) and self._long.isdisjoint(inside)
        )
        return _STAND_IN if named else word


def _is_prose(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", _unaccented(text).casefold())
