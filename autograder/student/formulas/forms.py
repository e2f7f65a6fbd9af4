"""The forms that an author can require, so that the question's own formula is no answer to it."""

from collections.abc import Callable, Sequence

from .tokens import FUNCTIONS, canonical
from .tree import OVER_AN_INDEX, Node, number, walk

_PRODUCTS = ("mul", "div", "pow", "prod")


def _tidy(node: Node) -> Node:
    """Without the padding that would hide its form, as in `1*(a + b)`, `a*b + 0` or `a*b + c - c`."""
    args = [_tidy(each) for each in node.args]
    if node.op == "add":
        args = [each for each in args if each != number(0) and each.args != (number(0),)]
        cancelled = {
            each for minus in args if minus.op == "neg" and minus.args[0] in args for each in (minus, *minus.args)
        }
        args = [each for each in args if each not in cancelled] or [number(0)]
    elif node.op in ("mul", "div", "pow") and args[1] == number(1):
        args = args[:1]
    elif node.op == "mul" and args[0] == number(1):
        args = args[1:]
    return args[0] if len(args) == 1 and node.op in ("add", "mul", "div", "pow") else node._replace(args=tuple(args))


def _logs(tree: Node) -> list[Node]:
    """The arguments of its logarithms. One such as the ln 2 that changes a base does not count."""
    found = (node.args[0] for node in walk(tree) if node.op == "call" and node.text in ("log", "log1p"))
    return [each for each in found if any(node.op == "name" for node in walk(each))]


def _is_compound(node: Node) -> bool:
    return node.op in _PRODUCTS or (node.op == "call" and node.text in ("exp", "sqrt", "root", "prod"))


def _is_sum(node: Node) -> bool:
    return _is_sum(node.args[0]) if node.op == "neg" else node.op == "add"


def _expanded(tree: Node) -> bool:
    factors = (node.args[: 1 + (node.op == "mul")] for node in walk(tree) if node.op in ("mul", "pow", "neg"))
    return not any(_is_sum(each) for several in factors for each in several)


def _one_fraction(tree: Node) -> bool:
    top = tree.args[0] if tree.op == "neg" else tree
    inside = [node for side in (top.args if top.op == "div" else (top,)) for node in walk(side)]
    return not any(node.op == "div" or (node.op == "pow" and node.args[1].op == "neg") for node in inside)


# What the student is told to do, and the test.
FORMS: dict[str, tuple[str, Callable[[Node], bool]]] = {
    "split logs": (
        "leave no logarithm of a product, a quotient or a power",
        lambda t: not any(map(_is_compound, _logs(t))),
    ),
    "one log": ("use at most one logarithm", lambda tree: len(_logs(tree)) <= 1),
    "one fraction": ("write it as a single fraction", _one_fraction),
    "expanded": ("multiply out every bracket", _expanded),
    "factored": ("write it as a product", lambda tree: not _is_sum(tree)),
}


def unmet(tree: Node, forms: Sequence[str], without: Sequence[str]) -> str:
    """What is still to be done, or nothing if it has the form."""
    used = {node.op if node.op in OVER_AN_INDEX else node.text for node in walk(tree) if node.op != "number"}
    wanted = [FORMS[form][0] for form in forms if not FORMS[form][1](_tidy(tree))]
    if left := [name for name in without if not used.isdisjoint((canonical(name), FUNCTIONS.get(name)))]:
        wanted.append(f"write it without {' or '.join(f'`{name}`' for name in left)}")
    return ", and ".join(wanted)
