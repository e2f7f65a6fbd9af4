"""A place in a list of tokens, and the choices made where the notation allows more than one reading."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from .tokens import Token
from .tree import FormulaError

MOST_NESTING = 30
_MOST_MOVES = 5000


class LimitError(FormulaError):
    """No other reading would fare better."""


class Cursor:
    def __init__(self, tokens: list[Token], choices: Mapping[object, int]) -> None:
        self.tokens, self.place = list(tokens), 0
        self.forks: dict[object, int] = {}  # each choice that was met, and how many options it has
        self._choices = choices
        self._nesting = self._moves = 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.place + ahead, len(self.tokens) - 1)]

    def next(self) -> Token:
        token = self.peek()
        self.place, self._moves = self.place + 1, self._moves + 1
        if self._moves > _MOST_MOVES:
            raise LimitError("Its bars cannot be paired. Write `abs(...)` or `norm(...)`.")
        return token

    def at(self, *signs: str, ahead: int = 0) -> bool:
        token = self.peek(ahead)
        return token.kind == "sign" and token.text in signs

    def take(self, *signs: str) -> str:
        return self.next().text if self.at(*signs) else ""

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise FormulaError(f"A `{sign}` is missing {self.where()}.")

    def where(self) -> str:
        return "at the end" if self.peek().kind == "end" else f"before `{self.peek().word or self.peek().text}`"

    def choose(self, question: str, options: int = 2, everywhere: bool = False) -> int:
        """Which option this reading takes. `everywhere` gives one answer throughout the formula."""
        key = (question, None if everywhere else len(self.tokens) - self.place)
        self.forks[key] = options
        return self._choices.get(key, 0)

    def split_digit(self) -> None:
        r"""In `\frac12`, each digit is an argument."""
        token = self.peek()
        if token.kind == "number" and len(token.text) > 1 and token.text.isdigit():
            self.tokens[self.place : self.place + 1] = [Token("number", token.text[0]), Token("number", token.text[1:])]

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._nesting += 1
        try:
            if self._nesting > MOST_NESTING:
                raise LimitError(f"It is nested more than {MOST_NESTING} deep.")
            yield
        finally:
            self._nesting -= 1
