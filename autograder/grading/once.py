"""Work that many submissions need, and that only the first to ask should do."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """Keeps the `most` values that were asked for last. On another machine, a copy starts empty."""

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._lock = threading.Lock()
        self._entries: dict[Hashable, tuple[threading.Lock, list[T]]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Once, (self._most,)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """Waits if another thread is making it. If `make` raises, the next to ask tries again."""
        with self._lock:
            making, made = self._entries[key] = self._entries.pop(key, (threading.Lock(), []))
            if len(self._entries) > self._most:
                del self._entries[next(iter(self._entries))]
        with making:
            if not made:
                made.append(make())
            return made[0]

    def peek(self, key: Hashable) -> T | None:
        """Without waiting, and without making it."""
        _, made = self._entries.get(key, (None, []))
        return made[0] if made else None

    def is_new(self, key: Hashable) -> bool:
        """True only for the first to ask."""
        mark: Any = object()
        return self.get(key, lambda: mark) is mark

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)
