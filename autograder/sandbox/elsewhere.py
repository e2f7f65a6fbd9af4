"""Statements that fail only because the student sat elsewhere: in Colab, on a laptop, or at a keyboard.

In a kernel such a statement would take the rest of its cell with it. Here it is passed over, and reported.
"""

import ast
import dis
import errno
from collections.abc import Iterator, Sequence
from types import CodeType

_LIMITS = (errno.EFBIG, errno.ENOSPC, errno.EMFILE, errno.EAGAIN)  # these are the code's own doing


class Elsewhere:
    """Remembers the names that went undefined, since a statement that uses one has the same excuse."""

    def __init__(self) -> None:
        self._undefined: set[str] = set()

    def excuses(self, statement: CodeType, error: BaseException) -> bool:
        if isinstance(error, NameError):
            excused = error.name in self._undefined
        elif isinstance(error, OSError):
            excused = error.errno not in _LIMITS
        else:
            excused = isinstance(error, (ImportError, EOFError)) or type(error).__name__ == "StdinNotImplementedError"
        if excused:
            stores = (each for each in dis.get_instructions(statement) if each.opname in ("STORE_NAME", "STORE_GLOBAL"))
            self._undefined.update(each.argval for each in stores)
        return excused


def one_import_each(statements: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """In `import missing, numpy`, the first must not take the second with it."""
    for node in statements:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            yield from (ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node) for name in node.names)
        else:
            yield node
