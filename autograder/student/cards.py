"""What `check` and `progress` show, as HTML in a notebook and as plain text elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from textwrap import indent

from .diagnosis import Finding

# Each state has a sign as well as a colour, and the colours hold up on light and dark themes.
_LOOKS = {
    "passed": ("✓", "#009E73"),
    "answered": ("●", "#0072B2"),
    "not yet right": ("✗", "#D55E00"),
    "not attempted": ("○", "#888888"),
}
_CELL = "text-align:left;padding:2px 16px 2px 0;vertical-align:top"


def inline(text: str) -> str:
    """Escape a sentence, and set its `code` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _box(colour: str, body: str) -> str:
    style = f"border-left:4px solid {colour};background:{colour}14;padding:8px 14px;max-width:52em;line-height:1.5"
    return f'<div role="status" style="{style}">{body}</div>'


def _rows(rows: Sequence[Sequence[str]]) -> str:
    cells = ("".join(f'<td style="{_CELL}">{cell}</td>' for cell in row) for row in rows)
    body = "".join(f'<tr style="background:none">{row}</tr>' for row in cells)
    return f'<table style="margin:4px 0;font-size:inherit;table-layout:auto">{body}</table>'


def _code(text: str, style: str = "") -> str:
    """Code or output, whole and with its line breaks. A long one scrolls."""
    style += "white-space:pre-wrap;overflow-wrap:anywhere;background:none;padding:0"
    return f'<div style="max-height:14em;overflow:auto"><code style="{style}">{escape(text)}</code></div>'


def _typeset(read_as: Sequence[Sequence[str]]) -> str:
    rows = [(escape(label), f'<span style="font-size:1.2em">{math}</span>', note) for label, _, math, note in read_as]
    return f'<div style="overflow-x:auto">{_rows(rows).replace("vertical-align:top", "padding-block:6px")}</div>'


@dataclass(repr=False)
class Notice:
    """A sentence in place of a result."""

    text: str
    ok = False

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return _box(_LOOKS["not attempted"][1], inline(self.text))


@dataclass(repr=False)
class Card:
    name: str
    state: str
    note: str = ""
    finding: Finding | None = None
    hints: Sequence[str] = ()
    printed: str = ""  # by the finding's call, or else by `call`
    call: str = ""
    read_as: Sequence[Sequence[str]] = ()  # as in a Finding

    @property
    def ok(self) -> bool:
        return self.state in ("passed", "answered")

    def __repr__(self) -> str:
        lines = [f"{_LOOKS[self.state][0]} {self.name}: {self.state}.", self.finding and self.finding.as_text()]
        lines += [f"  {label}:  {text}  {note}".rstrip() for label, text, _, note in self.read_as]
        lines.append(self.printed and f"{self.call or 'That call'} printed:\n{indent(self.printed, '  ')}")
        more = self.hints and f'For a hint: check("{self.name}", hints=1), up to {len(self.hints)}.'
        return "\n".join(line for line in [*lines, self.note, more] if isinstance(line, str) and line)

    def _repr_html_(self) -> str:
        sign, colour = _LOOKS[self.state]
        body = f"<b>{sign} <code>{escape(self.name)}</code>: {self.state}.</b>"
        if finding := self.finding:
            body += f" {inline(finding.summary)}{self._evidence(finding.call, finding.yours, finding.expected)}"
            body += f"<div>{inline(finding.cause)}</div><div><b>Try this:</b> {inline(finding.try_next)}</div>"
        elif self.printed:
            body += self._evidence(self.call)
        if self.read_as:
            body += _typeset(self.read_as)
        body += f"<div>{inline(self.note)}</div>"
        for number, hint in enumerate(self.hints, 1):
            summary = f'<summary style="cursor:pointer;display:list-item">Hint {number} of {len(self.hints)}</summary>'
            body += f"<details>{summary}{inline(hint)}"
        return _box(colour, body + "</details>" * len(self.hints))

    def _evidence(self, call: str, yours: str = "", expected: str = "") -> str:
        rows = [("Call", _code(call, "user-select:all;"))] if call else []  # one click selects it, to copy
        results = {"Printed": self.printed, "Yours": yours, "Expected": expected}
        return _rows(rows + [(label, _code(text)) for label, text in results.items() if text])


@dataclass(repr=False)
class Overview:
    cards: Sequence[tuple[str, Card]]  # with the title of the exercise

    def _headline(self) -> str:
        done = sum(card.ok for _, card in self.cards)
        return f"{done} of {len(self.cards)} done. Hidden cases and written answers are marked after you submit."

    def __repr__(self) -> str:
        lines = (f"{_LOOKS[card.state][0]} {title}: {card.name}, {card.state}" for title, card in self.cards)
        return "\n".join([self._headline(), *lines])

    def _repr_html_(self) -> str:
        rows = [
            (escape(title), f"<code>{escape(card.name)}</code>", f"{self._sign(card)} {card.state}")
            for title, card in self.cards
        ]
        return _box(_LOOKS["answered"][1], f"<b>{self._headline()}</b>{_rows(rows)}")

    @staticmethod
    def _sign(card: Card) -> str:
        return '<b style="color:{1}">{0}</b>'.format(*_LOOKS[card.state])
