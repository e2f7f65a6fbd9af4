"""Pictures in a notebook, as `data:` addresses. In an <img>, even an SVG runs nothing and fetches nothing."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from autograder.sandbox.wire import as_text

SVG = "image/svg+xml"
KINDS = ("image/png", "image/jpeg", "image/gif", "image/webp", SVG)
ADDRESS = re.compile(r"data:image/(?:png|jpe?g|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=]+")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")


def joined(text: Any) -> str:
    """A notebook may hold any text as a list of its lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")


def picture_in(bundle: Any) -> tuple[str, str] | None:
    """The type and the base64 of the picture in an output's or an attachment's data."""
    for kind in KINDS if isinstance(bundle, Mapping) else ():
        text = joined(bundle.get(kind))
        if _BASE64.fullmatch(text) and text.isascii():
            return kind, "".join(text.split())
        if kind == SVG and text:
            return kind, b64encode(text.encode(errors="replace")).decode()
    return None


def only_pictures(attachments: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """A student's notebook may have anything at all among a cell's attachments."""
    return {as_text(name): dict([picture]) for name, bundle in attachments.items() if (picture := picture_in(bundle))}


def address_of(bundle: Any) -> str:
    """Empty if it holds no picture."""
    return "data:{};base64,{}".format(*found) if (found := picture_in(bundle)) else ""
