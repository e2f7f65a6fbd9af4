"""Which column is which in Moodle's grading worksheet, whose titles are translated."""

import re
from typing import NamedTuple

from autograder.integrations.lms.table import NUMBER, Row, Table, letters

PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
_TIME = re.compile(r"-|.{0,50}(\d{4}|\d:\d\d).{0,50}")


class Layout(NamedTuple):
    participant: int | None
    name: int | None
    grade: int | None
    maximum: int | None
    changeable: int | None = None
    submitted: int | None = None  # when the work last changed
    graded: int | None = None  # when the grade did
    comments: int | None = None


# In the order of Layout. The first and third of each tell the language.
_TITLES = (
    "Identifier|Full name|Grade|Maximum grade|Grade can be changed|Last modified (submission)|Last modified (grade)"
    "|Feedback comments",
    "ID|Vollständiger Name|Bewertung|Bestwertung|Bewertung kann geändert werden|Zuletzt geändert (Abgabe)"
    "|Zuletzt geändert (Bewertung)|Feedback als Kommentar",
    "Identifiant|Nom complet|Note|Note maximale|La note peut être modifiée|Dernière modification (travail remis)"
    "|Dernière modification (note)|Feedback par commentaires",
)
_NO = ("no", "nein", "non")


def layout_of(table: Table) -> Layout | None:
    """By title where the language is known. Otherwise, and for a title that a site has reworded, by order."""
    present = set(map(letters, table.header.cells))
    for titles in (each.split("|") for each in _TITLES):
        if present >= {letters(titles[0]), letters(titles[2])} and _has_participants(table, table.column(titles[0])):
            return _completed(Layout(*map(table.column, titles)), _by_order(table))
    return _by_order(table)


def is_locked(row: Row, layout: Layout) -> bool:
    return row[layout.changeable].lower() in _NO


def _completed(named: Layout, ordered: Layout | None) -> Layout:
    if ordered is None or (ordered.grade, ordered.maximum) != (named.grade, named.maximum):
        return named
    gaps = {name: index for name, index in ordered._asdict().items() if getattr(named, name) is None}
    return named._replace(**{name: index for name, index in gaps.items() if index not in named})


def _has_participants(table: Table, column: int | None) -> bool:
    """A plain roster can also have columns called "ID" and "Note"."""
    return not table.body or any(PARTICIPANT.fullmatch(row[column]) for row in table.body)


def _by_order(table: Table) -> Layout | None:
    """Moodle keeps this order: grade, maximum, one or two columns of words, two times, and then any comments."""
    body = [row for row in table.body if PARTICIPANT.fullmatch(row[0])]
    titles = [cell.strip() for cell in table.header.cells]
    if not body or any(map(str.isdigit, titles[0])) or len(list(filter(None, titles))) < 6:
        return None
    times = [i for i in range(len(titles)) if all(_TIME.fullmatch(row[i]) for row in body)]
    for index in reversed(range(3, len(titles) - 2)):
        if {index + 2, index + 3} & set(times) and all(
            NUMBER.fullmatch(row[index])
            and row[index] == body[0][index]
            and (not row[index - 1] or NUMBER.fullmatch(row[index - 1]))
            and row[index + 1][:1].isalpha()
            for row in body
        ):
            later = [each for each in times if each > index]
            if len(later) != 2:  # with a column gone, there is no telling which time is left
                return Layout(0, 1, index - 1, index)
            comments = later[1] + 1 if any(titles[later[1] + 1 : later[1] + 2]) else None
            return Layout(0, 1, index - 1, index, later[0] - 1, later[0], later[1], comments)
    return None
