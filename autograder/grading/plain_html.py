"""The HTML that a student may use in Markdown: tags for layout and pictures. Any other tag is shown as text."""

import re
from html import unescape

_TAGS = """
    a abbr b big blockquote br caption center cite code dd del div dl dt em font h1 h2 h3 h4 h5 h6 hr i img ins kbd li
    mark ol p pre q s samp small span strike strong sub sup table tbody td tfoot th thead tr tt u ul var
"""
TAGS = frozenset(_TAGS.split())
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'<>]+)"""
# Every attribute needs a value, so that the `<b and c>` in `a<b and c>d` is no tag.
TAG = re.compile(rf"<(/?)({'|'.join(sorted(TAGS))})((?:\s+[\w-]+\s*=\s*{_VALUE})*)\s*/?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"([\w-]+)\s*=\s*({_VALUE})")


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    return {name.lower(): unescape(value.strip("\"'")) for name, value in _ATTRIBUTE.findall(tag[3])}
