"""Put an assignment's files inside its notebook, and take them out of the text that comes back."""

import inspect
import io
import mimetypes
import posixpath
import re
import zipfile
from base64 import b64encode
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import unquote

from nbformat.v4 import new_code_cell

from autograder.course.files import KIT_FOLDER
from autograder.course.unpacking import _unpack_course_files

_TITLE = "Run this cell first. It unpacks the files that this notebook needs."
_UNPACK = _unpack_course_files.__name__
_TITLE_LINE = re.compile(rf"^# ?@title {re.escape(_TITLE)}.*", re.MULTILINE)  # Colab may add its own settings
_PICTURE = re.compile(r"""(!\[[^\]]*\]\(|<img\s[^>]*?src=["']?)([^\s"')>]+)""")
_PACKED_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+#packed=")


def unpacking_cell(files: Mapping[str, bytes], programs: Collection[str]) -> Any:
    """A folded cell that writes the files out. `programs` are those of them that can be run."""
    if any(name.startswith(f"{KIT_FOLDER}/") for name in files):
        files = {**files, f"{KIT_FOLDER}/__init__.py": b""}  # so that it comes before any installed package
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # with no date, so that packing again gives the same notebook
            entry.external_attr = (0o755 if name in programs else 0o644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    call = f'{_UNPACK}("{b64encode(buffer.getvalue()).decode()}")'
    source = f"# @title {_TITLE}\n{inspect.getsource(_unpack_course_files)}\n\n{call}\ndel {_UNPACK}"
    return new_code_cell(source, id="packed-files", metadata={"cellView": "form", "jupyter": {"source_hidden": True}})


def with_pictures(text: str, files: Mapping[str, bytes]) -> str:
    """Markdown that carries its pictures. Each keeps its file's name after a `#`, which browsers pass over."""

    def carry(found: re.Match[str]) -> str:
        name = posixpath.normpath(unquote(found[2]))
        kind = mimetypes.guess_type(name)[0] or ""
        if name not in files or not kind.startswith("image/"):
            return found[0]
        return f"{found[1]}data:{kind};base64,{b64encode(files[name]).decode()}#packed={found[2]}"

    return _PICTURE.sub(carry, text)


def without_packing(text: str) -> str | None:
    """A cell's text as the ordinary release has it, with whatever the student added. None if it was all packing."""
    start, end = text.find(f"def {_UNPACK}("), text.rfind(f"del {_UNPACK}")
    if 0 <= start < end:
        rest = _TITLE_LINE.sub("", text[:start]) + text[end:].removeprefix(f"del {_UNPACK}")
        return rest.strip("\r\n") if rest.strip() else None
    return _PACKED_PICTURE.sub("", text) if "#packed=" in text else text
