"""Changes to one sign, number or name."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from autograder.student.lines import Block, Code

Mutation = Callable[[Code, Any], Iterator[str]]  # gives the texts that may replace a node

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.MatMult: "@",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.And: "and",
    ast.Or: "or",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "is",
    ast.IsNot: "is not",
}
_OTHER_SIGNS = {
    "+": "-,*",
    "-": "+,/",
    "*": "/,+,**,@",
    "/": "*,//,-",
    "//": "/,%",
    "%": "//",
    "**": "*",
    "@": "*",
    "&": "|",
    "|": "&",
    "and": "or",
    "or": "and",
    "in": "not in,==",
    "not in": "in,!=",
    "<": "<=,>,>=,==",
    "<=": "<,>=,==,>",
    ">": ">=,<,<=,!=",
    ">=": ">,<=,==,<",
    "==": "!=,<=,>=,>,<,in",
    "!=": "==,<,>,not in",
    "is": "==,is not",
    "is not": "!=,is",
}
_FAMILIES = (
    "min max sum len,argmin argmax,max argmax,min argmin,minimum maximum,log log2 log10 exp,ceil floor round,int round,"
    "sum mean prod cumsum,mean median,std var,any all,zeros ones,eye ones,append extend add,remove pop,lower upper,"
    "keys values items,list tuple set sorted,sort reverse,sorted reversed,find index count rfind,sin cos,dot outer,"
    "strip lstrip rstrip,startswith endswith,isalpha isdigit isalnum,sort argsort,cumsum cumprod,int float str"
)
_RELATED = [family.split() for family in _FAMILIES.split(",")]


def mutated(code: Code, lines: Collection[int], mutations: Sequence[Mutation]) -> Iterator[Block]:
    """Each mutation in turn, at every place on these lines where it applies."""
    nodes = [node for node in code.nodes[1:] if node.lineno in lines]
    return (code.replace(node, text) for change in mutations for node in nodes for text in change(code, node))


def is_value(code: Code, node: Any) -> bool:
    """An expression that is read, other than the name of a function or a library."""
    parent = code.parent.get(node)
    if not isinstance(node, ast.expr) or isinstance(node, ast.Slice | ast.Starred) or isinstance(parent, ast.Expr):
        return False
    if isinstance(parent, ast.Attribute) and isinstance(node, ast.Name) and node.id not in code.variables:
        return False
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and getattr(parent, "func", None) is not node


def _others(operator: ast.AST) -> list[str]:
    return list(filter(None, _OTHER_SIGNS.get(SIGNS.get(type(operator), ""), "").split(",")))


def comparisons(code: Code, node: Any) -> Iterator[str]:
    if not isinstance(node, ast.Compare):
        return
    first, *rest = (f"({code.text(each)})" for each in (node.left, *node.comparators))
    constant = getattr(node.comparators[0], "value", None)
    for place, operator in enumerate(node.ops):
        for sign in _others(operator):
            signs = [sign if at == place else SIGNS[type(each)] for at, each in enumerate(node.ops)]
            if not (isinstance(constant, str) and isinstance(operator, ast.Eq) and sign[0] in "<>"):
                yield first + "".join(f" {a} {b}" for a, b in zip(signs, rest, strict=True))
    if len(rest) == 1 and type(constant) is int:
        yield from (f"{first} {sign} {constant + step}" for sign in ("==", "!=") for step in (-1, 1))
    if rest in (["([])"], ["(())"], ["(None)"], ["('')"]):
        yield f"(len({first}) {'>' if isinstance(node.ops[0], ast.NotEq) else '=='} 0)"


def operators(code: Code, node: Any) -> Iterator[str]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (f"(({code.text(left)}) {sign} ({code.text(right)}))" for sign in _others(operator))
        case ast.BoolOp(operator, values):
            yield from (f"({f' {sign} '.join(f'({code.text(v)})' for v in values)})" for sign in _others(operator))
        case ast.AugAssign(target, operator, value):
            yield from (f"{code.text(target)} {sign}= {code.text(value)}" for sign in [*_others(operator), ""])
        case ast.Assign([target], value) if code.loop_around(node):
            yield from (f"{code.text(target)} {sign}= {code.text(value)}" for sign in "+*")
        case ast.UnaryOp(_, operand):
            yield f"({code.text(operand)})"


def constants(code: Code, node: Any) -> Iterator[str]:
    match node:
        case ast.Constant(bool(value)):
            yield str(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (f"({other})" for other in (value + 1, value - 1, 0, 1, -1) if other != value)
        case ast.Tuple([]) | ast.List([]) | ast.Dict([]):
            yield from ("[]", "()", "0")
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from ("break", "continue")
        case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(1)):
            yield f"({code.text(left)})"
        case ast.UnaryOp(ast.USub(), ast.Constant(1)):
            yield "0"


def functions(code: Code, node: Any) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute) and getattr(code.parent[node], "func", None) is node:
        owner, dot, name = code.text(node).rpartition(".")
        yield from (owner + dot + other for family in _RELATED if name in family for other in family if other != name)


def off_by_one(code: Code, node: Any) -> Iterator[str]:
    if not is_value(code, node) or isinstance(node, ast.Constant | ast.UnaryOp):
        return
    text, parent = code.text(node), code.parent[node]
    counts = isinstance(parent, ast.Slice | ast.Return) or getattr(parent, "slice", None) is node
    if counts or text.startswith("len(") or getattr(getattr(parent, "func", None), "id", "") == "range":
        yield from (f"({text} {sign} 1)" for sign in "+-")


def variables(code: Code, node: Any) -> Iterator[str]:
    if is_value(code, node) and isinstance(node, ast.Constant | ast.Name):
        yield from (name for name in code.variables if name != code.text(node))
    elif isinstance(node, ast.Return):
        results = ["0", "True", "False", "[]", *code.variables, *(f"len({name})" for name in code.parameters)]
        yield from (f"return {result}" for result in results)
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.UnaryOp):
        starts = ["0", "float('inf')", "-float('inf')", *(f"{name}[0]" for name in code.parameters)]
        yield from (f"{code.text(node.targets[0])} = {start}" for start in starts)


def twice(code: Code, node: Any) -> Iterator[str]:
    """The same wrong number on both sides of a comparison or an operator."""
    if isinstance(node, ast.Compare | ast.BinOp):
        for number, count in Counter(re.findall(r"(?<![\w.])\d+(?![\w.])", text := code.text(node))).items():
            for other in (int(number) + 1, int(number) - 1) if count > 1 else ():
                yield re.sub(rf"(?<![\w.]){number}(?![\w.])", f"({other})", text)
