"""A notebook's cells as HTML that runs nothing and asks the network for nothing, for students and for markers."""

import mimetypes
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote

from markupsafe import Markup, escape

from autograder.grading.pictures import ADDRESS, KINDS, address_of, joined
from autograder.reports.markup import cleaned, written

_MOST_CHARACTERS = 50_000  # of one cell's text, or one output's
_MOST_PICTURE_BYTES = 40 * 2**20  # in one call, since a short text can show one photo any number of times
_MOST_MARKDOWN = 300_000  # characters in one call; the rest is shown as it was typed, which takes no time
_MOST_REMEMBERED = 4000
_PROSE = Markup('<div class="prose">{}</div>')
_PICTURE = re.compile(r"!\[|<img", re.IGNORECASE)
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class NotebookCell(Protocol):
    """As in nbformat."""

    cell_type: str
    source: Any
    attachments: Any
    outputs: list[dict[str, Any]]


def show_cells(cells: Iterable[NotebookCell], folder: Path | None = None) -> Markup:
    """`folder` holds the files that the cells may show as pictures. The styles are in page.css."""
    return Markup("").join(map(CellRenderer(folder).cell, cells))


class CellRenderer:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._room = _MOST_PICTURE_BYTES
        self._markdown_left = _MOST_MARKDOWN

    def cell(self, cell: NotebookCell) -> Markup:
        source = joined(cell.source)
        if cell.cell_type == "markdown":
            return self.markdown(source, cell.attachments)
        outputs = Markup("").join(map(self._output, cell.outputs))
        return _preformatted(source) + (outputs and Markup('<div class="output">{}</div>').format(outputs))

    def markdown(self, text: str, attachments: Any = None) -> Markup:
        self._markdown_left -= min(len(ADDRESS.sub("", text)), _MOST_CHARACTERS)
        if self._markdown_left < 0:
            return _preformatted(text)
        if len(text) < _MOST_REMEMBERED and not _PICTURE.search(text):
            return _without_pictures(text)
        attached = attachments if isinstance(attachments, Mapping) else {}
        inline: dict[str, str] = {}

        def set_aside(address: re.Match[str]) -> str:  # so that a picture does not count as text
            inline[name := f"picture:{len(inline)}"] = address[0]
            return name

        def picture(source: str, description: str) -> Markup:
            names = (source, unquote(source))
            bundles = (attached.get(name.removeprefix("attachment:")) for name in names if "attachment:" in name)
            address = inline.get(source) or next(filter(None, map(address_of, bundles)), "") or self._file(names[1])
            return self._picture(address, description or "A picture", names[1].removeprefix("attachment:"))

        return _PROSE.format(written(_cut(ADDRESS.sub(set_aside, text)), picture))

    def _file(self, name: str) -> str:
        with suppress(OSError, ValueError, RuntimeError):
            if self._folder and (kind := mimetypes.guess_type(name.lower().replace(".webp", ".png"))[0]) in KINDS:
                path = (self._folder / name).resolve()
                if path.is_relative_to(self._folder.resolve()) and path.is_file() and path.stat().st_size < self._room:
                    return f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}"
        return ""

    def _picture(self, address: str, description: str, name: str) -> Markup:
        if not address or len(address) > self._room:
            return Markup("<i>[This picture cannot be shown here: {}]</i>").format(name[:200])
        self._room -= len(address)
        return Markup('<img alt="{}" src="{}">').format(description, address)

    def _output(self, output: Mapping[str, Any]) -> Markup:
        if output.get("output_type") == "error":
            lines = output.get("traceback")
            text = "\n".join(map(str, lines)) if isinstance(lines, list) else ""
            return _preformatted(text or f"{output.get('ename')}: {output.get('evalue')}", "bad")
        if not isinstance(data := output.get("data"), Mapping):
            return _preformatted(joined(output.get("text")), "soft" if output.get("name") == "stderr" else "")
        if address := address_of(data):
            return self._picture(address, "A figure that the code drew", "a figure")
        if (html := cleaned(joined(data.get("text/html")))).striptags() or "<img" in html:
            return _PROSE.format(html)
        if text := joined(data.get("text/markdown") or data.get("text/latex")):
            return self.markdown(text)
        return _preformatted(joined(data.get("text/plain")))


@lru_cache(maxsize=1024)
def _without_pictures(text: str) -> Markup:
    """A question is on every student's page."""
    return _PROSE.format(written(text, lambda source, description: Markup()))


def _cut(text: str) -> str:
    left_out = len(text) - _MOST_CHARACTERS
    return text if left_out <= 0 else f"{text[:_MOST_CHARACTERS]}\n\n[{left_out:,} more characters are not shown.]"


def _preformatted(text: str, style: str = "") -> Markup:
    """A carriage return starts its line again, as a progress bar expects."""
    lines = _COLOURS.sub("", text).strip("\n").split("\n")
    text = _cut("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))
    opening = f'<pre class="{style}">' if style else "<pre>"
    return Markup(f"{opening}{escape(text)}</pre>" if text.strip() else "")
