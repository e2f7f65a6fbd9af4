"""Read a zip that a student had a hand in, within stated limits."""

import stat
import zlib
from collections.abc import Collection, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from autograder.submissions.limits import Limit, RefusedError

_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db"}
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def open_zip(content: bytes) -> ZipFile:
    try:
        try:
            return ZipFile(BytesIO(content), metadata_encoding="utf-8")  # macOS writes UTF-8 and does not say so
        except UnicodeDecodeError:
            return ZipFile(BytesIO(content))
    except _DAMAGE:
        raise RefusedError("it is not a whole zip file.") from None


def members(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """The files, by their paths, without what file managers add."""
    named = ((_path(info), info) for info in archive.infolist())
    return [(name, info) for name, info in named if name[-1:] not in "/" and _CLUTTER.isdisjoint(name.split("/"))]


def _path(info: ZipInfo) -> str:
    return info.filename.replace("\\", "/").removeprefix("./")


def check_members(files: Collection[tuple[str, ZipInfo]], limit: Limit) -> None:
    """Each comes with the name that it would be given."""
    limit.check([(name, info.file_size) for name, info in files])
    taken = {str(folder) for name, _ in files if "/" in name for folder in PurePosixPath(name.casefold()).parents}
    for name, info in files:
        _check_member(name, info)
        if name.casefold() in taken:
            raise RefusedError(f"it holds two things called {name}.")
        taken.add(name.casefold())


def _check_member(name: str, info: ZipInfo) -> None:
    if not {"", ".", ".."}.isdisjoint([*name.split("/"), *_path(info).split("/")]):
        raise RefusedError(f"{info.filename} is not a path inside the submission.")
    if stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG):
        raise RefusedError(f"{name} is a link or a device, not a file.")
    if info.flag_bits & 1 or info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise RefusedError(f"{name} is encrypted, or packed by a method other than deflate.")
    if len(name.encode()) > 255:
        raise RefusedError(f"the name {name[:40]}… is longer than 255 bytes.")


def unpack(archive: ZipFile, files: Mapping[str, ZipInfo]) -> dict[str, bytes]:
    contents = {}
    for name, info in files.items():
        try:
            with archive.open(info) as file:
                contents[name] = file.read(info.file_size + 1)  # unbounded, it would inflate past a false size
        except _DAMAGE:
            raise RefusedError(f"{name} is damaged in the zip. Download it again.") from None
    return contents


def pack(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, data in files.items():
            info = ZipInfo(name)  # with a fixed date, so that the same files give the same zip
            info.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(info, data, ZIP_DEFLATED)
    return content.getvalue()
