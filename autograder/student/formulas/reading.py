"""From text to trees: every way in which it can be read, with the usual one first."""

import re
from collections.abc import Iterator

from .cleaning import cleaned
from .cursor import LimitError
from .functions import arity
from .names import Parser
from .symbols import Symbols
from .tokens import Token, tokens_of
from .tree import FormulaError, Node, depth, free_names, walk

MOST_CHARACTERS = 1000
MOST_READINGS = 32
_MOST_DEPTH = 80

Readings = list[Node]

_RELATION = re.compile(r"[(\[{]|[)\]}]|=|\\(?:to|approx|implies)(?![a-zA-Z])")
_REMARK = re.compile(r"(?<=.)(?:\\approx\s*-?[\d.]+|(?:[<>≤≥]=?|\\[lg](?:t|eq?))\s*0)$")  # its size or its sign
_OPERATOR = re.compile(r"\\?(?:lim|nabla|partial)(?![a-zA-Z])|\\frac\s*\{\s*(?:d|\\partial)|d[^-+/]{0,12}/\s*d")
_KNOWN_AS = re.compile(r"[A-Z][\w{} ]*\([a-z,|‖ ]+\)")  # KL(p||q)
_TITLE = re.compile(r"\\?[^\W\d_]+'*\s*[(\[][^-+]*[)\]]")  # f'(p), E[X] or P(A|B)


def read(text: str, symbols: Symbols) -> Readings:
    """One expression."""
    return _readings(tidied(text), symbols)


def tidied(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise LimitError(f"It is longer than {MOST_CHARACTERS} characters.")
    return cleaned(text)


def statements(text: str) -> list[list[str]]:
    r"""The sides of each equation in a line, where `\implies` parts one equation from the next."""
    text, level, start = _REMARK.sub("", tidied(text)), 0, 0
    found: list[list[str]] = [[]]
    for mark in _RELATION.finditer(text):
        level += (mark[0] in "([{") - (mark[0] in ")]}")
        if not level and mark[0] not in ")]}":
            found[-1].append(text[start : mark.start()].strip())
            found += [[]] * (mark[0] == r"\implies")
            start = mark.end()
    found[-1].append(text[start:].strip())
    return [kept for sides in found if (kept := [side for side in sides if side])]


def read_chain(sides: list[str], symbols: Symbols) -> list[Readings]:
    """Expressions that are said to be equal, without one at either end that only names them, such as `f'(p)`."""
    while len(sides) > 1 and is_label(sides[0], symbols):
        sides = sides[1:]
    if len(sides) > 1 and _KNOWN_AS.fullmatch(sides[-1]) and not _is_readable(sides[-1], symbols):
        sides = sides[:-1]
    return [_readings(side, symbols) for side in sides]


def _is_readable(side: str, symbols: Symbols) -> bool:
    try:
        return bool(_readings(side, symbols))
    except FormulaError:
        return False


def is_announcement(side: str) -> bool:
    """Whether it begins with d/dx or lim, and so only says what is about to be worked out."""
    return bool(_OPERATOR.match(side))


def is_label(side: str, symbols: Symbols) -> bool:
    if is_announcement(side):
        return True
    try:
        node = _readings(side, symbols)[0]
    except LimitError:
        raise
    except FormulaError:
        outside = re.sub(r"\([^()]*\)|\{[^{}]*\}|\[[^][]*\]", "", side)
        return len(side) <= 60 and not re.search(r"[-+]", outside[1:])
    is_title = _TITLE.fullmatch(side) and node.op == "mul" and node.args[0].op == "name"
    return bool(is_title) or (node.args[0] if node.op == "index" else node).op == "name"


def _readings(text: str, symbols: Symbols) -> Readings:
    tokens, trees, errors = tokens_of(text, symbols.names), [], []
    for count, outcome in enumerate(_attempts(tokens, symbols)):
        if count >= MOST_READINGS:
            raise LimitError("It can be read in too many ways. Add brackets.")
        if isinstance(outcome, FormulaError):
            errors.append(outcome)
        elif outcome not in trees:
            trees.append(outcome)
    if not trees:
        raise errors[0]
    return trees


def _attempts(tokens: list[Token], symbols: Symbols) -> Iterator[Node | FormulaError]:
    """Parse once for each combination of the choices that the grammar meets."""
    pending: list[dict[object, int]] = [{}]
    for choices in pending:
        parser = Parser(tokens, choices, symbols)
        try:
            yield _checked(parser.whole(), tokens, symbols)
        except LimitError:
            raise
        except FormulaError as error:
            yield error
        settled = dict(choices)
        for fork, options in parser.forks.items():
            if fork not in settled:
                pending += [settled | {fork: option} for option in range(1, options)]
                settled[fork] = 0


def _checked(tree: Node, tokens: list[Token], symbols: Symbols) -> Node:
    if depth(tree) > _MOST_DEPTH:
        raise LimitError(f"It has more than {_MOST_DEPTH} operations within one another.")
    for name in free_names(tree):
        if name not in symbols:
            word = next((token.word for token in tokens if token.text == name), name)
            word = word if len(word) > 2 else name
            raise FormulaError(f"`{word[:40]}` is not a symbol of this question. {symbols.listed()}")
    for node in walk(tree):
        if node.op == "each":
            raise FormulaError("A list can stand only inside `sum`, `prod`, `max` or `min`.")
        if node.op == "call" and len(node.args) not in arity(node.text):
            raise FormulaError(f"`{node.text}` has the wrong number of arguments.")
    return tree
