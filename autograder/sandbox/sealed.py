"""Answers that the judge has already given, in a form that only someone who holds the question can read.

A fork that has them needs no round trip for those questions, and learns no answer that it could not have asked for.
"""

from hashlib import sha256, shake_128

_MOST_BYTES = 256 * 1024  # they are sent again with every call
_LARGEST_ANSWER = 4096


class SealedAnswers:
    def __init__(self, by_label: dict[bytes, bytes] | None = None) -> None:
        self.by_label = by_label or {}
        self._room = _MOST_BYTES

    def add(self, question: bytes, answer: bytes) -> None:
        label, key = _label_and_key(question)
        if len(answer) <= min(self._room, _LARGEST_ANSWER):
            self._room -= len(label) + len(answer)
            self.by_label[label] = _masked(answer, key)

    def find(self, question: bytes) -> bytes | None:
        label, key = _label_and_key(question)
        return _masked(self.by_label[label], key) if label in self.by_label else None


def _label_and_key(question: bytes) -> tuple[bytes, bytes]:
    digest = sha256(question).digest()
    return digest[:16], digest[16:]


def _masked(content: bytes, key: bytes) -> bytes:
    """Doing it twice gives the content back."""
    mask = shake_128(key).digest(len(content))
    return (int.from_bytes(content, "big") ^ int.from_bytes(mask, "big")).to_bytes(len(content), "big")
