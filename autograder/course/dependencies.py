"""The files in a course that its exercise files depend on, as far as their text shows."""

import re
from collections.abc import Iterable
from pathlib import Path

from autograder.course.code import imported_modules

_QUOTED = re.compile(r"""["']([\w ./-]{1,200}\.\w{1,10})["']""")


def files_used(root: Path, texts: Iterable[str]) -> list[Path]:
    """The course's modules that they import, at any remove, and the data files that any of those name."""
    pending, found = list(texts), dict[Path, None]()
    beside = sorted(path for path in (root / "exercises").rglob("*") if path.is_file()) if pending else []
    for text in pending:
        modules = [Path(*name.split(".")) for name in imported_modules(text)]
        paths = [root / each for module in modules for each in (f"{module}.py", module / "__init__.py")]
        paths += [root / name.lstrip("./") for name in _QUOTED.findall(text)]
        imported = {f"{module.name}.py" for module in modules}
        paths += [path for path in beside if (path.name in imported if path.suffix == ".py" else path.name in text)]
        for path in paths:
            if path not in found and path.is_file():
                found[path] = None
                pending += [path.read_text("utf-8", "replace")] if path.suffix == ".py" else []
    return sorted(found)
