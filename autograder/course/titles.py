"""What a notebook's exercises and parts are called, from its headings and the names that its answers define."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("zero").enable(["heading", "lheading", "fence", "code"])
_HTML_HEADING = re.compile(r"^[ \t]*<h([1-6])\b[^>]*>(.*?)</h\1>", re.IGNORECASE | re.MULTILINE)
_GENERATED = re.compile(r"cell[-_][0-9a-f]{6,}|(?=.*\d)[0-9a-f-]{12,}")


class Heading(NamedTuple):
    cell: int
    level: int
    text: str


Section = tuple[Heading, ...]  # a heading, after those that it stands under


def sections(prose: Sequence[str], deepest: int) -> list[Section]:
    """The section that each cell is in. `prose` has the text of each Markdown cell, and "" for the others."""
    headings = [[Heading(cell, *each) for each in _headings(text)] for cell, text in enumerate(prose)]
    levels = [heading.level for found in headings for heading in found]
    shallowest = 1 if levels.count(1) > 1 else 2  # a lone top heading is the notebook's title
    current: Section = ()
    found = []
    for in_cell in headings:
        for heading in (each for each in in_cell if shallowest <= each.level <= deepest):
            current = (*(above for above in current if above.level < heading.level), heading)
        found.append(current)
    return found


def _headings(markdown: str) -> list[tuple[int, str]]:
    tokens = _BLOCKS.parse(_HTML_HEADING.sub(lambda tag: f"{'#' * int(tag[1])} {tag[2]}", markdown)) if markdown else []
    raw = [(int(each.tag[1]), tokens[i + 1].content) for i, each in enumerate(tokens) if each.type == "heading_open"]
    return [(level, plain) for level, text in raw if (plain := _plain(text))]


def _plain(heading: str) -> str:
    """Without tags, backticks or bold type. The stars of `x**2` stay."""
    text = re.sub(r"`|</?[a-z][^<>]*>", "", heading)
    return " ".join(re.sub(r"(?<!\w)\*\*(.+?)\*\*(?!\w)", r"\1", text).split())


def section_titles(used: Sequence[Section]) -> dict[Section, str]:
    """A different title for each. "Part (a)" of two problems takes the problem's name, and so do its siblings."""
    shown = dict.fromkeys(filter(None, used), 1)  # how many of its headings

    def title(section: Section) -> str:
        return ": ".join(heading.text.rstrip(":") for heading in section[-shown[section] :])

    for _ in range(5):
        counts = Counter(map(title, shown))
        parents = {section[:-1] for section in shown if counts[title(section)] > 1}
        shown |= {section: depth + 1 for section, depth in shown.items() if section[:-1] in parents}
    return dict(zip(shown, numbered([title(section) for section in shown]), strict=True))


def numbered(names: Sequence[str]) -> list[str]:
    """Names that repeat are told apart by a number."""
    counts, seen, distinct = Counter(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if counts[name] > 1 else name)
    return distinct


def is_generated(grade_id: str) -> bool:
    """Whether it is the random id that nbgrader's toolbar gives a cell, which tells a reader nothing."""
    return bool(_GENERATED.fullmatch(grade_id))
