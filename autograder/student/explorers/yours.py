"""The student's functions, as an explorer calls them: whatever they do, the picture goes on."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from ..calls import fresh
from ..compare import MismatchError, conform
from ..values import plain
from ..wording import describe

T = TypeVar("T")
_MOST_REMEMBERED = 64


class Yours:
    def __init__(self, namespace: dict[str, Any]) -> None:
        self.notes: dict[str, str] = {}
        self._namespace = namespace
        self._used: dict[str, Any] = {}
        self._remembered: dict[Hashable, Any] = {}

    def start_frame(self) -> None:
        self.notes = {}
        redefined = any(self._namespace.get(name) is not function for name, function in self._used.items())
        if redefined or len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.clear()
            self._used.clear()

    def __call__(self, name: str, *arguments: Any, like: Any = 0.0) -> Any:
        """The function's result in the form of `like` (a number, an array or a tuple of them), or None."""
        if name in self.notes:
            return None
        function = self._used[name] = self._namespace.get(name)
        try:
            if function is None:
                raise NotImplementedError
            return conform(plain(function(*map(fresh, arguments))), like)
        except NotImplementedError:
            self.notes[name] = f"Once you have written `{name}`, its results appear here too."
        except MismatchError as wrong:
            self.notes[name] = f"Your `{name}` gave {describe(wrong.got)}, which does not fit this picture."
        except (Exception, SystemExit) as error:
            self.notes[name] = f"Your `{name}` raised {type(error).__name__} here, so its results are left out."
        return None

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep a slow result across slider moves, until one of the student's functions is redefined."""
        if key in self._remembered:
            known: T = self._remembered[key]
            return known
        result = compute()
        if not self.notes:
            self._remembered[key] = result
        return result
