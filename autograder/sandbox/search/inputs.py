"""Small calls in the manner of the visible ones. The same visible calls always give the same list."""

import random
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from autograder.sandbox.search.habits import Arguments, Habits, Path, is_number, is_record

_DRAWS = {0: 15, 1: 45, 2: 110, 3: 130, 4: 90, 5: 40, 7: 15, 12: 8, 20: 4}  # by size
_MOST_REPEATS = 15  # in a row, after which a size is taken to be exhausted
_WHOLE = [1, 2, 0, 3, -1, 4, 5, -2, 7, 10, 12]
_FRACTIONS = [0.5, 0.25, 1.0, 0.0, 0.75, 0.1, 0.9]
_REALS = [1.0, 2.0, 0.0, 0.5, -1.0, 3.0, 1.5, -2.5, 4.0, 10.0]
_BOLD_SHARE = 0.35  # of the draws, which need not keep the visible calls' habits


def variations(
    calls: Sequence[Arguments], habits: Habits, numbers: list[float], words: Collection[str]
) -> Iterator[Arguments]:
    """`numbers` are those that the task mentions, and `words` the texts that the function treats specially."""
    rng, made = random.Random(0), set()
    for size, count in _DRAWS.items():
        repeats = 0
        for _ in range(count):
            draw = _Draw(rng, habits, size, numbers, words)
            template = rng.choice(calls)
            # Changing one argument alone keeps whatever the others must have in common.
            only = rng.choice(list(template)) if size > 3 and rng.random() < 0.3 else None
            call = {k: draw.value((k,), v) if only in (k, None) else v for k, v in template.items()}
            repeats = repeats + 1 if repr(call) in made else 0
            if repeats > _MOST_REPEATS:
                break
            if not repeats:
                made.add(repr(call))
                yield call


def size_of(frozen: Any) -> float:
    """How much there is to read."""
    if isinstance(frozen, list):
        return 1 if frozen[0] == "code" else 1 + sum(map(size_of, frozen[1]))
    if is_number(frozen):
        return float(1 + min(abs(frozen), 1000) / 1000 + (frozen < 0) / 100 + len(repr(frozen)) / 50)
    return 1 + len(frozen) / 3 if isinstance(frozen, str) else 1


class _Draw:
    """One call. Lengths that are equal in the visible call stay equal in it."""

    def __init__(
        self, rng: random.Random, habits: Habits, size: int, numbers: list[float], words: Collection[str]
    ) -> None:
        self._rng, self._habits, self._size, self._numbers, self._words = rng, habits, size, numbers, words
        self._bold = size == 0 or rng.random() < _BOLD_SHARE
        self._lengths: dict[int, int] = {}

    def _keeps(self, path: Path, trait: str) -> bool:
        return (path, trait) in self._habits.kept and not self._bold

    def _length(self, visible: int, path: Path) -> int:
        least = max(self._size - 1, 1) if len(path) == 1 else 1 - self._bold
        return self._lengths.setdefault(visible, self._rng.randint(min(least, self._size), self._size))

    def value(self, path: Path, like: Any) -> Any:
        if isinstance(like, bool):
            return self._rng.random() < 0.5
        if is_number(like):
            return self._number(path, like)
        if isinstance(like, str):
            return self._text(path, like)
        if like is None or like[0] == "code":
            return self._rng.choice(self._habits.seen[path])
        return [like[0], self._pairs(path, like) if like[0] in ("dict", "DataFrame") else self._items(path, like)]

    def _number(self, path: Path, like: float) -> float:
        rng, chance = self._rng, self._rng.random()
        if self._size > 2 and chance < (0.6 if len(path) == 1 and self._numbers else 0.2):
            near = rng.choice(self._numbers if self._numbers and rng.random() < 0.7 else [like])
            return type(like)(round(near + rng.choice((0, 0, 1, -1)), 6))
        choices: Sequence[float] = _WHOLE
        if isinstance(like, float):
            choices = _FRACTIONS if self._keeps(path, "at most 1") and self._keeps(path, "not negative") else _REALS
        if self._keeps(path, "not negative"):
            choices = [each for each in choices if each > 0 or (each == 0 and not self._keeps(path, "positive"))]
        return rng.choice(choices[: self._size + 2 + 2 * self._bold if self._size < 4 else None])

    def _text(self, path: Path, like: str) -> str:
        rng, seen = self._rng, [each for each in self._habits.seen[path] if isinstance(each, str)]
        if like in self._words:
            return rng.choice(sorted({*seen, *self._words}))
        inner = (each for at, values in self._habits.seen.items() if len(at) > 1 for each in values)
        if (len(path) > 1 or like in inner) and not (self._bold and rng.random() < 0.3):  # a label, not prose
            alike = [values for values in self._habits.seen.values() if like in values]
            labels = list(dict.fromkeys(each for values in alike for each in values if isinstance(each, str)))
            labels += ["1", "2", "3", "10"] if like.isdigit() else []
            return rng.choice(list(dict.fromkeys(labels))[: self._size + 2])
        if len(like) == 1 and all(len(each) == 1 for each in seen) and not self._bold:
            return rng.choice([like, *"ab"] if like.isalpha() else seen)
        if (gap := re.search(r"\w(\W+)\w", like)) and rng.random() < 0.6:
            pieces, joint = like.split(gap[1]), gap[1]
        else:
            pieces, joint = [*like, *"".join(seen)], ""
        pieces = list(dict.fromkeys(pieces))
        pieces = pieces[: self._size + 1] if rng.random() < 0.5 else rng.sample(pieces, min(len(pieces), 3))
        if self._bold and pieces and self._size:
            pieces.append(rng.choice([pieces[0].swapcase(), pieces[-1].swapcase(), " ", ".", "1", "z", "u"]))
        return joint.join(rng.choices(pieces or ["a", "b"], k=self._length(len(like), path)))

    def _items(self, path: Path, like: Any) -> list[Any]:
        if is_record(path, like):
            return [self.value((*path, place), item) for place, item in enumerate(like[1])]
        inside = (*path, "items")
        models = like[1] or self._habits.seen.get(inside) or [1]
        if 1 < len(path) < 4 and len({type(each) for each in self._habits.seen.get(path[:1] + path[-1:], ())}) > 1:
            models = [*models, like]  # lists and single values side by side suggest any depth
        count = self._length(len(like[1]), path)
        if (path, "sums to 1") in self._habits.kept and count and self._rng.random() < 0.9:
            cuts = sorted(self._rng.choices(range(0 if self._bold else 1, 8), k=count - 1))
            return [(end - start) / 8 for start, end in zip([0, *cuts], [*cuts, 8], strict=True)]
        items = [self.value(inside, self._rng.choice(models)) for _ in range(count)]
        if like[0] == "set":
            items = list({repr(item): item for item in items}.values())
        sorts = (path, "sorted") in self._habits.kept and (not self._bold or self._rng.random() < 0.5)
        return sorted(items) if sorts and all(map(is_number, items)) else items

    def _pairs(self, path: Path, like: Any) -> list[Any]:
        pairs = [pair for _, pair in like[1]]
        if is_record(path, like):
            made = [(key, self.value((*path, repr(key)), value)) for key, value in pairs]
        else:
            chosen = self._rng.choices(pairs or [("a", 1)], k=self._length(len(pairs), path))
            made = [(self.value((*path, "keys"), key), self.value((*path, "values"), value)) for key, value in chosen]
        return [["tuple", list(pair)] for pair in {repr(pair[0]): pair for pair in made}.values()]
