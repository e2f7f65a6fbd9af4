"""A question answered by every letter that applies."""

import re
from dataclasses import dataclass
from typing import Any

from ..conforming import SETS
from ..values.types import SEQUENCES, rows
from .choice import ChoiceSpec, as_letter


@dataclass
class SelectionSpec(ChoiceSpec):
    kind = "selection"

    def chosen(self, value: Any) -> list[str] | None:
        """["a", "c"], {"A", "C"}, "a, c", "a and c" and "ac" are one answer."""
        if not isinstance(value, (str, *SEQUENCES, *SETS)):
            return None
        letters = set()
        for item in [value] if isinstance(value, str) else rows(value):
            if not isinstance(item, str):
                return None
            for word in filter(None, map(as_letter, re.split(r"\band\b|[\s,;&+]+", item.lower()))):
                letters |= {word} if word in self.options else set(word)
        return sorted(letters) if letters <= set(self.options) else None

    def how_to_write(self) -> str:
        return f'List every letter that applies, in quotes, as in `{self.name} = ["x", "y"]`.'


SPEC = SelectionSpec
