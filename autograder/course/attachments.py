"""Pictures that are attached to a Markdown cell. They stay in the cell when the text that showed them is removed."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote


def shown_in(markdown: str, attachments: Mapping[str, Any] | None) -> dict[str, Any]:
    """The attachments that this text refers to."""
    texts = (markdown, unquote(markdown))
    return {name: data for name, data in (attachments or {}).items() if any(_refers(text, name) for text in texts)}


def _refers(text: str, name: str) -> bool:
    """`attachment:plot.png` does not refer to `plot`."""
    return any(rest[:1] in ")>\"' \t\n" for rest in text.split(f"attachment:{name}")[1:])
