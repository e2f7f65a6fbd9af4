"""Read a time as Moodle writes it in any language: "Monday, 1 February 2027, 4:10 PM", "2027年02月01日 星期一 16:10".

The worksheet does not say which language it is in, so each is tried, with the names that Babel has. Moodle always
writes the weekday, which settles a word that is one month in Polish and another in Croatian. Nothing is guessed: a
text that has two readings has none.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache
from typing import NamedTuple

from babel import Locale, localedata

_CLOCK = re.compile(r"(?<![\d.:/-])(\d\d?) ?[:.h时時시] ?(\d\d)(?::(\d\d))?(?![\d:/-]|\.\d)")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")  # scripts that put no space between words
_ZONE = re.compile(r"\b(UTC|[A-Z]{2,3}T)\b")  # Moodle writes none, and one added by hand must not be passed over
_YEARS = range(2000, 2100)  # another calendar's years fall outside


class _Language(NamedTuple):
    months: dict[str, int]
    weekdays: dict[str, int]
    hours: dict[str, int]  # what its words for AM and PM add


class _Reading(NamedTuple):
    day: date
    weekday_agrees: bool | None  # None if the text has no weekday in this language
    hours: frozenset[int]


def read_time(text: str) -> datetime | None:
    """On the clock of whoever downloaded the worksheet. None if it is not certain."""
    has_zone, text = _ZONE.search(text), _plain(text)
    if has_zone or not (clocks := list(_CLOCK.finditer(text))):
        return None
    clock = clocks[-1]
    rest = f"{text[: clock.start()]} {text[clock.end() :]}"
    readings = list(_readings(rest, _language("en")))
    if not any(each.weekday_agrees for each in readings):
        readings = [each for language in _languages() for each in _readings(rest, language)]
    if any(each.weekday_agrees is not None for each in readings):
        readings = [each for each in readings if each.weekday_agrees]
    days, added = {each.day for each in readings}, {hours for each in readings for hours in each.hours}
    hour, minute, second = (int(part or 0) for part in clock.groups())
    if len(added) == 1 and hour <= 12:
        hour = hour % 12 + min(added)
    if len(days) != 1 or len(added) > 1 or hour > 23 or max(minute, second) > 59:
        return None
    return datetime.combine(days.pop(), time(hour, minute, second))


def _readings(text: str, language: _Language) -> Iterator[_Reading]:
    for month, rest in list(_found(language.months, text)) or [(0, text)]:
        weekdays = list(_found(language.weekdays, rest))
        hours = frozenset(added for added, _ in _found(language.hours, weekdays[0][1] if weekdays else rest))
        for day in _days(rest, month):
            yield _Reading(day, day.weekday() == weekdays[0][0] if weekdays else None, hours)


def _days(text: str, month: int) -> Iterator[date]:
    """`month` is 0 where the text names none."""
    numbers = [int(digits[:5]) for digits in re.findall(r"\d+", text)]
    orders: list[tuple[int, int, int]] = []
    if month and len(numbers) == 2:
        orders = [(max(numbers), month, min(numbers))]
    elif not month and len(numbers) == 3:
        first, second, third = numbers
        orders = [(first, second, third), (third, second, first)]
        if not re.search(r"\d\. ?\d+\.", text):  # nobody puts the month first and dots between
            orders.append((third, first, second))
    for order in orders:
        with suppress(ValueError):
            if order[0] in _YEARS:
                yield date(*order)


def _found(names: Mapping[str, int], text: str) -> Iterator[tuple[int, str]]:
    """What each name that the text holds stands for, with the text less that name."""
    for name, value in names.items():
        if name in text:
            before, after = _edge(name[0]), _edge(name[-1])
            rest, count = re.subn(f"(?<!{before}){re.escape(name)}(?!{after})", " ", text, count=1)
            if count:
                yield value, rest


def _edge(character: str) -> str:
    """What would make this end of a name the middle of something else."""
    if character.isdigit():
        return r"\d"
    return r"[a-z]" if _UNSPACED.match(character) else r"[^\W\d]"


@cache
def _languages() -> list[_Language]:
    names = sorted(name for name in localedata.locale_identifiers() if len(name) == 2)
    return [_language(name) for name in [*names, "fil", "sr_Latn", "zh_Hant"]]


@cache
def _language(name: str) -> _Language:
    locale = Locale.parse(name)
    contexts, widths = ("format", "stand-alone"), ("wide", "abbreviated")
    periods = [locale.day_periods["format"][width] for width in widths]
    halves = [{0: each["am"], 12: each["pm"]} for each in periods if "am" in each and "pm" in each]
    return _Language(
        _by_name(locale.months[context][width] for context in contexts for width in widths),
        _by_name(locale.days[context]["wide"] for context in contexts),
        _by_name([*halves, {0: "am", 12: "pm"}, {0: "a.m.", 12: "p.m."}]),
    )


def _by_name(tables: Iterable[Mapping[int, str]]) -> dict[str, int]:
    """The longest first, since the Turkish for Saturday begins with the Turkish for Friday."""
    names = {_plain(name).rstrip("."): value for table in tables for value, name in table.items()}
    return dict(sorted(names.items(), key=lambda pair: -len(pair[0])))


def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)
