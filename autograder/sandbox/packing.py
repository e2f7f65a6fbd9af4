"""The part of msgspec that the wire uses, in plain Python, for a notebook's kernel that does not have it.

Only the sandbox's end runs this, and it reads only what the judge sent, so nothing here checks its input.
"""

import struct
from copy import copy
from typing import Any, ClassVar, get_args, get_origin, get_type_hints

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
_NUMBERS = dict(zip(range(0xCA, 0xD4), (struct.Struct(f">{code}") for code in "fdBHIQbhiq"), strict=True))
_SIZED: dict[int, tuple[type, int]] = {0xC4: (bytes, 1), 0xC5: (bytes, 2), 0xC6: (bytes, 4), 0xD9: (str, 1)}
_SIZED |= {0xDA: (str, 2), 0xDB: (str, 4), 0xDC: (list, 2), 0xDD: (list, 4), 0xDE: (dict, 2), 0xDF: (dict, 4)}


class Struct:
    _fields: ClassVar[dict[str, Any]]
    _tag: ClassVar[dict[str, str]]
    _array_like: ClassVar[bool]

    def __init_subclass__(
        cls, tag: bool | str = False, tag_field: str = "type", array_like: bool = False, **_: bool
    ) -> None:
        cls._fields = {name: kind for name, kind in get_type_hints(cls).items() if not name.startswith("_")}
        cls._tag = {tag_field: tag if isinstance(tag, str) else cls.__name__} if tag else {}
        cls._array_like = array_like

    def __init__(self, *values: Any, **named: Any) -> None:
        named.update(zip(self._fields, values, strict=False))
        for name in self._fields:
            setattr(self, name, named[name] if name in named else copy(getattr(self, name)))


def encode(value: Any) -> bytes:
    out = bytearray()
    _write(value, out)
    return bytes(out)


def _write(value: Any, out: bytearray) -> None:
    if isinstance(value, float):
        out += struct.pack(">Bd", 0xCB, value)
    elif value is None or isinstance(value, bool):
        out.append(0xC0 if value is None else 0xC2 + value)
    elif isinstance(value, int):
        out += struct.pack(">Bq", 0xD3, value) if value < 2**63 else struct.pack(">BQ", 0xCF, value)
    elif isinstance(value, str | bytes):
        code, content = (0xDB, value.encode()) if isinstance(value, str) else (0xC6, value)
        out += struct.pack(">BI", code, len(content)) + content
    elif isinstance(value, Struct):
        fields = {name: getattr(value, name) for name in value._fields}
        _write(list(fields.values()) if value._array_like else value._tag | fields, out)
    elif isinstance(value, dict):
        out += struct.pack(">BI", 0xDF, len(value))
        for key, item in value.items():
            _write(key, out)
            _write(item, out)
    else:
        out += struct.pack(">BI", 0xDD, len(value))
        for item in value:
            _write(item, out)


def decode(data: bytes, type: Any = Any) -> Any:
    return _typed(_read(data, 0)[0], type)


def _read(data: bytes, at: int) -> tuple[Any, int]:
    """The value that starts here, and where the next one does."""
    code, at = data[at], at + 1
    if number := _NUMBERS.get(code):
        return number.unpack_from(data, at)[0], at + number.size
    if code < 0x80 or code >= 0xE0:
        return code if code < 0x80 else code - 256, at
    if code in _CONSTANTS:
        return _CONSTANTS[code], at
    if code in _SIZED:
        kind, width = _SIZED[code]
        size, at = int.from_bytes(data[at : at + width], "big"), at + width
    else:
        kind, size = (str, code & 31) if code >= 0xA0 else (list if code >= 0x90 else dict, code & 15)
    if kind in (str, bytes):
        return data[at : at + size].decode() if kind is str else data[at : at + size], at + size
    items = []
    for _ in range(size * 2 if kind is dict else size):
        item, at = _read(data, at)
        items.append(item)
    return dict(zip(items[::2], items[1::2], strict=True)) if kind is dict else items, at


def _typed(value: Any, kind: Any) -> Any:
    """Plain data as the structs, tuples and sets that `kind` names."""
    origin, inner = get_origin(kind), get_args(kind)
    if not isinstance(value, list | dict) or kind is Any:
        return value
    if origin is dict:
        return {key: _typed(item, inner[1]) for key, item in dict(value).items()}
    if origin in (list, tuple, set, frozenset):
        kinds = inner if origin is tuple and ... not in inner else inner[:1] * len(value)
        return origin(map(_typed, value, kinds))
    if origin:  # a union: its tagged struct, or else its one kind of container
        tagged = [each for each in inner if isinstance(value, dict) and getattr(each, "_tag", None)]
        chosen = [each for each in tagged if each._tag.items() <= dict(value).items()]
        return _typed(value, (chosen or [each for each in inner if get_origin(each) or hasattr(each, "_fields")])[0])
    if not hasattr(kind, "_fields"):
        return value
    given = value if isinstance(value, dict) else dict(zip(kind._fields, value, strict=False))
    return kind(**{name: _typed(given[name], each) for name, each in kind._fields.items() if name in given})
