"""The assignment's own files, which most students hand back with their work.

Grading takes them from the source, as nbgrader does. So a student's copy need not be stored, read or counted. It is
left out and not linked, since an edit to one linked file would change every student's.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from autograder.course.course import Course
from autograder.course.files import KIT_FOLDER, SECRET, TIMESTAMP, is_ignored, is_notebook, list_files
from autograder.submissions import zips
from autograder.submissions.limits import Limit, RefusedError


class Handout:
    def __init__(self, course: Course, assignment: str) -> None:
        self._ignore = course.directory.ignore
        self._read = cache(Path.read_bytes)
        # Students have the released version of a file that has been corrected since.
        source, release = (self._files_in(course.path(step, assignment)) for step in ("source", "release"))
        self._versions = {name: [source[name], release.get(name, source[name])] for name in source}
        largest = {name: max(size for _, size in versions) for name, versions in self._versions.items()}
        self._editable = self._versions.keys() & course.editable_files(assignment)
        self.folder_count = len({folder for name in source for folder in PurePosixPath(name).parents[:-1]})
        megabytes = course.settings.submission_mb
        # An editable file is kept, since the source's does not replace it.
        self.limit = Limit(megabytes, len(self._editable), sum(largest[name] for name in self._editable))
        self.gross_limit = Limit(megabytes, len(largest), sum(largest.values()))  # before copies are left out

    def _files_in(self, folder: Path) -> dict[str, tuple[Path, int]]:
        names = list_files(folder, self._ignore) if folder.is_dir() else {}
        paths = {
            name: folder / name for name in names if not name.endswith(".ipynb") and name not in (SECRET, TIMESTAMP)
        }
        return {name: (path, path.stat().st_size) for name, path in paths.items() if path.is_file()}

    def unused(self, sizes: Mapping[str, int]) -> set[str]:
        """The files that grading would not look at, known without reading them: ours replace them, changed or not."""
        folders = _notebook_folders(sizes)
        unused = {name for name in sizes if name in self._versions and name not in self._editable}
        unused |= {name for name, size in sizes.items() if folders[1:] and self._alike(name, size, folders)}
        return unused | _kit_in(sizes, folders)

    def without_copies(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        """What is worth storing: all but the unchanged copies, in a zipped folder too. It must be within the limit."""
        kept = {name: self._slimmed(data) if zips.is_zip(name) else data for name, data in self._own(files).items()}
        self.limit.check([(name, len(content)) for name, content in kept.items()])
        return kept

    def unzipped(self, content: bytes) -> dict[str, bytes]:
        """What grading needs of a zipped folder. A zip that holds no notebook is data, and gives nothing."""
        with zips.open_zip(content) as archive:
            listed = [(name, info) for name, info in zips.members(archive) if not is_ignored(name, self._ignore)]
            if not any(is_notebook(name) for name, _ in listed):
                return {}
            unused = self.unused({name: info.file_size for name, info in listed})
            zips.check_members(wanted := [(name, info) for name, info in listed if name not in unused], self.limit)
            return zips.unpack(archive, dict(wanted))

    def _own(self, files: Mapping[str, bytes]) -> dict[str, bytes]:
        folders = _notebook_folders(files)
        copies = {
            name for name, data in files.items() if data in map(self._read, self._alike(name, len(data), folders))
        }
        copies |= _kit_in(files, folders)
        return {name: content for name, content in files.items() if name not in copies}

    def _slimmed(self, content: bytes) -> bytes:
        """A zip that cannot be unpacked stays as it came, and grading says why."""
        with suppress(RefusedError), zips.open_zip(content) as archive:
            listed = dict(members := zips.members(archive))
            folders = _notebook_folders(listed)
            if any(map(is_notebook, listed)) and any(self._alike(n, info.file_size, folders) for n, info in members):
                kit = _kit_in(listed, folders)
                zips.check_members(wanted := [each for each in members if each[0] not in kit], self.gross_limit)
                return zips.pack(self._own(zips.unpack(archive, dict(wanted))))
        return content

    def _alike(self, name: str, size: int, folders: list[str]) -> list[Path]:
        """Our files of this size that would replace this one, were a notebook in one of the folders graded."""
        ours = {name.removeprefix(folder) for folder in folders if name.startswith(folder)} - self._editable
        return [path for each in ours for path, known in self._versions.get(each, []) if known == size]


def _notebook_folders(files: Mapping[str, object]) -> list[str]:
    """As prefixes, the top one first."""
    return ["", *{name[: name.rfind("/") + 1] for name in files if "/" in name and is_notebook(name)}]


def _kit_in(files: Mapping[str, object], folders: list[str]) -> set[str]:
    kits = tuple(f"{folder}{KIT_FOLDER}/" for folder in folders)
    return {name for name in files if name.startswith(kits) and not is_notebook(name)}
