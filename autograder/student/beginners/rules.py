"""The list of beginners' errors. Each has its words, and a rule that proposes corrections."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from ..lines import Block

Rule = TypeVar("Rule", bound=Callable[..., Iterator[Block]])


class Slip(NamedTuple):
    title: str  # what to reteach
    explanation: str
    try_next: str


SLIPS: dict[str, Slip] = {}
RULES: dict[type[ast.AST], list[tuple[str, Any]]] = defaultdict(list)
IN_PLACE = ("append", "extend", "insert", "remove", "sort", "reverse", "add", "update", "clear")


def slip(name: str, title: str, explanation: str, try_next: str, *nodes: type[ast.AST]) -> Callable[[Rule], Rule]:
    """The rule is called with the code and each of its nodes of these types."""

    def register(rule: Rule) -> Rule:
        SLIPS[name] = Slip(title, explanation, try_next)
        for node in nodes:
            RULES[node].append((name, rule))
        return rule

    return register
