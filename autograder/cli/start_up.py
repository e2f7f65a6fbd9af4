"""Most of a short command's time goes on importing nbgrader. These spare it the parts that are of no use here."""

import gc
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_ARCHIVES = "setuptools.archive_util"


def import_less() -> None:
    # An optional extra of jsonschema that nothing here uses. Importing it builds parsers for half a second.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    sys.modules.setdefault(_ARCHIVES, _Archives(_ARCHIVES))
    # Importing makes many objects and no garbage, so the collector would walk them for nothing.
    gc.set_threshold(50_000)


class _Archives(ModuleType):
    """nbgrader imports all of setuptools for three functions that unpack archives. This waits until one is called."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name.startswith("unpack_"):
            return lambda *arguments, **options: self._real(name)(*arguments, **options)
        return self._real(name)

    def _real(self, name: str) -> Any:
        if sys.modules.get(_ARCHIVES) is self:
            del sys.modules[_ARCHIVES]
        return getattr(import_module(_ARCHIVES), name)
