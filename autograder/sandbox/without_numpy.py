"""Lets our own modules load in a kernel that has no NumPy. They mostly ask whether a value is one of its types."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_MODULES = ("numpy", "numpy.typing")


class _Absent:
    """A type that no value has."""

    def __class_getitem__(cls, _: Any) -> type:
        return cls

    def __new__(cls, *_: Any, **__: Any) -> Any:
        raise ModuleNotFoundError("No module named 'numpy'", name="numpy")


class _NoNumPy(ModuleType):
    inf, nan = float("inf"), float("nan")

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Absent


@contextmanager
def if_missing() -> Iterator[None]:
    """Afterwards `import numpy` fails again, as it does for the student."""
    missing = () if find_spec("numpy") else _MODULES
    sys.modules.update({name: _NoNumPy(name) for name in missing})
    try:
        yield
    finally:
        for name in missing:
            del sys.modules[name]
