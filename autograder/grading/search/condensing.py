"""A right answer without its temporary variables, whose lines then make sense in code that lacks those variables."""

import ast
from contextlib import suppress

from autograder.student.lines import Block, Code, apply, tidy

_MOST_LINES, _LONGEST_LINE = 12, 240


def condensed(block: Block) -> Block:
    """It may no longer be right, which does no harm: whatever is borrowed from it is tested."""
    with suppress(SyntaxError):
        while len(block) <= _MOST_LINES and (shorter := _inlined(Code(block))):
            block = tidy(shorter)
    return block


def _inlined(code: Code) -> Block | None:
    """With one variable that is assigned once, and only read by the statements beside it, replaced by its value."""
    for statement in code.tree.body:
        match statement:
            case ast.Assign([ast.Name(name) as target], value) if name not in code.parameters:
                uses = [node for node in code.names if node.id == name and node is not target]
                if uses and all(_only_reads(code, node) for node in uses):
                    block = apply(
                        code.replace_all(dict.fromkeys(uses, f"({code.text(value)})")), [code.removal(statement)]
                    )
                    if max(map(len, block)) <= _LONGEST_LINE:
                        return block
    return None


def _only_reads(code: Code, node: ast.Name) -> bool:
    stored = any(isinstance(getattr(each, "ctx", None), ast.Store | ast.Del) for each in (node, *code.around(node)))
    return not stored and not any(isinstance(each, ast.Expr) for each in code.around(node))
