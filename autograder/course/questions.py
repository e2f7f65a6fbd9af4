"""The text of a concept question, read from the Markdown above its answer as students have it."""

import re
from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Assignment, SourceNotebook
from autograder.course.slots import Slot
from autograder.student.kinds.choice import ChoiceSpec

# (a) text, a) text or A. text, with or without a bullet and bold type
_OPTION = re.compile(r"^[ \t]*(?:[-*+][ \t]+)?[*_]{0,2}\(?([A-Za-z])[*_]{0,2}[).][*_]{0,2}[ \t]+", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    text: str
    options: dict[str, str]  # by letter; empty where they cannot be told from the text, which then holds them
    attachments: dict[str, Any]


def question_for(assignment: Assignment, notebook: SourceNotebook, test: Slot) -> Question | None:
    """None unless the test scores an answer that is given by letters."""
    spec = assignment.catalogue.parts[test.scored].spec if test.scored else None
    if not isinstance(spec, ChoiceSpec) or not test.answers:
        return None
    prose: list[Slot] = []
    stem = spec.name.rpartition("_")[0]
    for slot in reversed(notebook.slots[: test.answers[-1]]):
        # Answers such as `model_a` and `model_b` share one question if no text stands between them.
        is_sibling = not prose and stem and all(name.startswith(f"{stem}_") for name in slot.names)
        if slot.role in ("answer", "test") and not is_sibling:
            break
        if slot.kind == "markdown":
            prose.append(slot)
    questions = [_split(slot, spec.options) for slot in prose]
    return next((each for each in questions if each.options), next(iter(questions), None))


def _split(slot: Slot, letters: list[str]) -> Question:
    text, *rest = _OPTION.split(slot.released)
    options = {letter.lower(): words.strip() for letter, words in zip(rest[::2], rest[1::2], strict=True)}
    if [letter.lower() for letter in rest[::2]] != letters:
        return Question(slot.released, {}, slot.pictures(slot.released))
    options[letters[-1]], *after = re.split(r"\n\n(?=\S)", options[letters[-1]], maxsplit=1)
    return Question("\n\n".join([text.strip(), *after]), options, slot.pictures(slot.released))
