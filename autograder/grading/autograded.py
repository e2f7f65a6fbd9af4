"""The executed notebook that markers open in formgrader. What students wrote in it cannot run there."""

import re
from typing import Any

import msgspec
import nh3

from autograder.course.assignment import Slot
from autograder.grading.scoring import Scored
from autograder.sandbox.wire import Display, Error, Stream
from autograder.submissions.cells import Cell

_PICTURES = ("image/png", "image/jpeg", "image/gif")
_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]*")


def autograded_notebook(scored: Scored) -> bytes:
    cells: list[dict[str, Any]] = []
    for number, cell in enumerate(scored.notebook.cells, 1):
        slot = scored.notebook.slot(cell)
        entry: dict[str, Any] = {
            "cell_type": cell.kind,
            "metadata": slot.metadata if slot else {},
            "source": cell.source,
        }
        if cell.kind == "code":
            entry |= {"execution_count": number, "outputs": _outputs(scored, cell, number)}
        else:
            if not slot or cell.source not in (slot.source, slot.released):
                entry["source"] = _inert(cell.source)
            if attachments := _attachments(cell, slot):
                entry["attachments"] = attachments
        cells.append(entry)
    for number, entry in enumerate(cells):
        entry["id"] = f"cell-{number}"
    notebook = {"cells": cells, "metadata": scored.notebook.source.metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.encode(notebook)


def _inert(markdown: str) -> str:
    """A space after `<` ends any tag, and changes nothing in mathematics."""
    return re.sub(r"<(?=[A-Za-z/!?])", "< ", markdown)


def _attachments(cell: Cell, slot: Slot | None) -> dict[str, Any]:
    """Jupyter calls every pasted picture image.png, so in an answer the student's own comes first."""
    theirs, ours = _pictures(cell.attachments), slot.pictures(slot.source) if slot else {}
    return ours | theirs if slot and slot.role == "answer" else theirs | ours


def _pictures(attachments: Any) -> dict[str, dict[str, str]]:
    try:
        bundles = msgspec.convert(attachments or {}, dict[str, dict[str, str]])
    except msgspec.ValidationError:
        return {}
    return {name: _safe({k: v for k, v in bundle.items() if k in _PICTURES}) for name, bundle in bundles.items()}


def _safe(data: dict[str, str]) -> dict[str, str]:
    safe = {kind: text for kind, text in data.items() if kind in _PICTURES and _BASE64.fullmatch(text)}
    for kind, clean in (
        ("text/plain", str),
        ("text/html", nh3.clean),
        ("text/markdown", _inert),
        ("text/latex", _inert),
    ):
        if kind in data:
            safe[kind] = clean(data[kind])
    return safe


def _outputs(scored: Scored, cell: Cell, number: int) -> list[Any]:
    step, item = scored.run.results.get(cell), scored.items.get(cell)
    outputs: list[Any] = []
    for output in step.reply.outputs if step and step.reply else []:
        if not isinstance(output, Display):
            outputs.append(output)
            continue
        kind = {"output_type": "execute_result", "execution_count": number} if output.is_result else {}
        outputs.append({"output_type": "display_data", "data": _safe(output.data), "metadata": {}} | kind)
    if step and step.stopped:
        outputs.append(Error("Stopped", step.stopped, [f"Stopped by the autograder: {step.stopped}"]))
    if item and item.points is not None:
        words = f"{item.points:g} of {item.max_points:g}. {item.finding.as_text() if item.finding else ''}"
        outputs.append(Stream("stdout", words.strip()))
    return outputs
