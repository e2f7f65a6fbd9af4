"""The folders that a fork writes in."""

import os
import shutil
import stat
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

# Each lies below the slot's folder, which is the fork's root where there are namespaces.
WORK, HOME = "/graded/work", "/graded/home"
SHARED = ("/tmp", "/dev/shm")  # on the host, every user writes in these
OWN = (WORK, HOME, *SHARED)


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        if "/" in name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # Executable, since the assignment may ship a script, and only its contents come here.
        with open(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o755), "wb") as file:
            file.write(content)


def empty(folder: Path) -> None:
    for entry in list(os.scandir(folder)):
        remove(Path(entry.path))


def remove(path: Path) -> None:
    try:
        (shutil.rmtree if stat.S_ISDIR(path.lstat().st_mode) else os.unlink)(path)
    except FileNotFoundError:
        return
    except (OSError, RecursionError):  # a folder with no permissions, or nested deeper than Python can follow
        if not path.is_symlink():
            subprocess.run(["chmod", "-R", "u+rwx", path], capture_output=True)
        subprocess.run(["rm", "-rf", path], check=True)


def entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Everything below the folder. Links are not followed."""
    pending = [str(folder)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                with suppress(OSError):
                    yield entry.path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def snapshot(folder: Path) -> dict[str, bytes]:
    """The regular files that a finished fork left."""
    readable = (path for path, info in entries(folder) if stat.S_ISREG(info.st_mode) and os.access(path, os.R_OK))
    return {os.path.relpath(path, folder): Path(path).read_bytes() for path in readable}
