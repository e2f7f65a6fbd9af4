"""What can be read off a cell's code without running it. The code may hold magics, or not parse at all."""

import ast
import re
import warnings
from collections.abc import Collection
from functools import lru_cache
from symtable import symtable

from autograder.sandbox.figures import SENDING

_DEFINED = re.compile(r"^(?:(?:async +)?def|class) +(\w+)|^(\w+(?:, *\w+)*) *(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_IMPORTED = re.compile(r"(?:^|;)[ \t]*(?:from +([\w.]+) +import +\(?([\w, ]*)|import +([\w., ]+))", re.MULTILINE)
_DRAWS = re.compile(r"\b(?:plt|pyplot|pylab|sns)\.\w+\(|\.(?:plot|hist|boxplot)[.(]|\bplot_\w+\(|%pylab")
_IN_ANY_DRAWING = ("plt.", "plot", "pylab", "sns.", ".hist")  # far quicker to rule out than the pattern
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@lru_cache(maxsize=256)
def defined_names(source: str) -> frozenset[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = symtable(source, "<cell>", "exec").get_symbols()
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # then by the look of its lines
        return frozenset(name.strip() for pair in _DEFINED.findall(source) for name in "".join(pair).split(","))
    return frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned())


@lru_cache(maxsize=256)
def bound_names(source: str) -> frozenset[str]:
    """What a cell defines and, near enough, what it imports."""
    imports = re.findall(r"(?m)^\s*(?:from \S+ )?import (.*)", source)
    return defined_names(source).union(words_in(" ".join(imports)))


def words_in(source: str) -> set[str]:
    """Those in comments and strings too."""
    return set(re.findall(r"\w+", source))


def without_comments(source: str) -> str:
    """Less the lines that are blank or hold only a comment."""
    return "\n".join(line for line in source.split("\n") if line.lstrip()[:1] not in ("", "#"))


def mentioned_names(source: str) -> frozenset[str]:
    """Every word outside the comments: more than the code's names, but found in magics and broken code too."""
    return frozenset(words_in(without_comments(source)))


@lru_cache(maxsize=256)
def needed_names(source: str) -> frozenset[str]:
    """The names that the code may read before it has set them."""
    if (body := statements(source)) is None:
        return mentioned_names(source)
    needed, known = set[str](), set[str]()
    for statement in body:
        names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
        if not isinstance(statement, ast.Assign):
            needed |= {node.id for node in names} - known
            continue
        needed |= {node.id for node in names if isinstance(node.ctx, ast.Load)} - known
        known |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return frozenset(needed)


def imported_modules(source: str) -> list[str]:
    """Every module that the code may import. In `from a import b`, `a.b` may be one."""
    modules: list[str] = []
    imports = "\n".join(line for line in source.split("\n") if "import" in line)  # the patterns are slow on the rest
    for package, members, names in _IMPORTED.findall(imports):
        listed = [words[0] for item in (members or names).split(",") if (words := item.split())]
        modules += [package, *(f"{package}.{name}" for name in listed)] if package else listed
    for alias in re.findall(r"(?m)^import scipy(?: as (\w+))?\s*(?:#|$)", imports):  # it imports its parts on first use
        modules += [f"scipy.{part}" for part in re.findall(rf"\b{alias or 'scipy'}\.([a-z]+)\.", source)]
    return list(dict.fromkeys(module for module in modules if not module.startswith(".")))


def written_files(source: str) -> list[str]:
    """The files that `%%writefile` cells make."""
    return re.findall(r"(?m)^%%(?:write)?file +(?:-a +)?(\S+)", source)


def statements(source: str) -> list[ast.stmt] | None:
    """None if it does not parse, even with its magics left out."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(re.sub(r"(?m)^[%!].*", "", source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def definitions(source: str, leaving_out: Collection[str] = ()) -> str:
    """Only the imports, functions and classes, on the lines where they stood."""
    lines = source.split("\n")
    kept = [""] * len(lines)
    for node in statements(source) or []:
        if isinstance(node, _DEFINITIONS) and getattr(node, "name", ast.unparse(node)) not in leaving_out:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
            if isinstance(node, ast.Import | ast.ImportFrom):  # other statements may share its line
                kept[first] += f"{ast.unparse(node)};"
            else:
                kept[first : node.end_lineno] = lines[first : node.end_lineno]
    return "\n".join(kept)


def same_code(one: str, other: str) -> bool:
    """Alike but for comments and layout."""
    first, second = statements(one), statements(other)
    return first is not None and second is not None and list(map(ast.dump, first)) == list(map(ast.dump, second))


def draws_figures(source: str) -> bool:
    """By the look of it. A wrong guess only costs time."""
    return any(sign in source for sign in _IN_ANY_DRAWING) and bool(_DRAWS.search(without_comments(source)))


def preloadable(modules: list[str], local: Collection[str], draws: bool) -> list[str]:
    """Those that the warm process may hold: not the assignment's own files, and of our package only the kit."""
    return [SENDING] * (draws and "matplotlib" not in local) + [
        module
        for module in modules
        if module.split(".")[0] not in local
        and (module.split(".")[0] != "autograder" or module.startswith("autograder.student"))
    ]
