"""The HTML that a student may use in Markdown: tags for layout and pictures. Any other tag is shown as text."""

import re
from collections import Counter
from collections.abc import Mapping
from html import unescape
from typing import Any
from urllib.parse import quote, unquote

from autograder.grading.pictures import ADDRESS, address_of

_TAGS = """
    a abbr b big blockquote br caption center cite code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img ins kbd li
    mark ol p pre q s samp small span strike strong sub sup table tbody td tfoot th thead tr tt u ul var
"""
TAGS = frozenset(_TAGS.split())
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
# Every attribute needs a value, so that the `<b and c>` in `a<b and c>d` is no tag.
TAG = re.compile(rf"<(/?)({'|'.join(sorted(TAGS))})((?:\s+[\w-]+\s*=\s*{_VALUE})*)\s*/?>", re.IGNORECASE)
_OPENING = re.compile(rf"{TAG.pattern}|<(?=[A-Za-z/!?])", re.IGNORECASE)
_FILE_NAME = re.compile(r"\w[\w ./-]*\.(png|jpe?g|gif|webp|svg)", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"([\w-]+)\s*=\s*({_VALUE})")


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    return {name.lower(): unescape(value.strip("\"'")) for name, value in _ATTRIBUTE.findall(tag[3])}


def made_safe(markdown: str, attachments: Mapping[str, Any]) -> str:
    """For formgrader, which passes HTML through as it is. Whichever way a parser reads the result, nothing can run.

    Plain tags are written anew, without attributes. Any other is ended by a space after its `<`, which changes
    nothing in mathematics.
    """
    tables = Counter(slash for slash, name, _ in TAG.findall(markdown) if name.lower() == "table")
    unused = dict(attachments)  # each is written out once at most

    def rewritten(found: re.Match[str]) -> str:
        name = (found[2] or "").lower()
        if not name or (name == "table" and tables[""] != tables["/"]):  # it would take in the marker's own boxes
            return "< " + found[0][1:].replace("<", "< ")
        if name == "img":
            source = unquote(attributes_of(found).get("src", ""))
            address = address_of(unused.pop(source.removeprefix("attachment:"), None)) or source
            is_shown = ADDRESS.fullmatch(address) or _FILE_NAME.fullmatch(address)
            return f'<img src="{address}" style="max-width: 100%">' if is_shown else f"[picture: {quote(source[:80])}]"
        link = attributes_of(found).get("href", "") if name == "a" else ""
        href = f' href="{quote(link, safe=":/?#=&%")}"' if link.startswith(("http://", "https://")) else ""
        return f"<{found[1]}{'p' if name == 'div' else name}{href}>"

    return _OPENING.sub(rewritten, re.sub(r"\S+", _without_script, markdown))


def _without_script(word: re.Match[str]) -> str:
    """Formgrader lets a Markdown link lead to `javascript:`, however that is spelled."""
    spelled_out = unescape(unescape(unescape(word[0].replace("\\", ""))))
    defused = re.sub(r"(?i)(javascript|vbscript):", r"\1%3A", spelled_out)
    return word[0] if defused == spelled_out else defused.replace("&", "%26")
