"""Which versions of its libraries graded code gets. Only those that it imports count, with what they require."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib.machinery import PathFinder
from importlib.metadata import PathDistribution
from pathlib import Path

from autograder.course.errors import CourseError
from autograder.course.files import value_digest
from autograder.grading.digests import Digests
from autograder.sandbox.kernels import Kernel

_OURS = "autograder"  # an upgrade of this package leaves scores standing


class Libraries:
    def __init__(self, kernels: list[Kernel], digests: Digests) -> None:
        self._path = [entry for kernel in kernels for entry in kernel.libraries or _search_path(kernel)]
        self._digests = digests
        self._versions: dict[str, str] = {}

    @staticmethod
    def counts(module: str) -> bool:
        return module != _OURS and module.isidentifier() and module not in sys.stdlib_module_names

    def version(self, module: str) -> str:
        """A short digest, which is empty if the module is not installed."""
        if module not in self._versions:
            parts = [*self._with_requirements(self._providers.get(module, [])), *self._loose_code(module)]
            self._versions[module] = value_digest(parts)[:12] if parts else ""
        return self._versions[module]

    def _loose_code(self, module: str) -> list[str]:
        """An editable install, or a module that was copied into place, changes without a new version number."""
        spec = PathFinder.find_spec(module, self._path)
        if not (spec and spec.origin):
            return []
        top = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        if any(self._installed[name].parent == top.parent for name in self._providers.get(module, [])):
            return []
        return [self._digests.of_tree(top, ".py")]

    def _with_requirements(self, names: list[str]) -> list[str]:
        found, pending = {}, list(names)
        while pending:
            if (name := pending.pop()) not in found and name in self._installed:
                version, needed = _described(folder := self._installed[name], folder.stat().st_mtime_ns)
                found[name] = f"{name} {version}"
                pending += needed
        return sorted(found.values())

    @cached_property
    def _installed(self) -> dict[str, Path]:
        """Each distribution's metadata folder. The first on the path hides any other."""
        folders = (each for entry in reversed(self._path) for each in sorted(Path(entry).glob("*.*-info")))
        return {_normalised(folder.stem.partition("-")[0]): folder for folder in folders}

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        return _providers_among(tuple(self._installed.items()))


@lru_cache(maxsize=1024)
def _described(folder: Path, changed: int) -> tuple[str, list[str]]:
    """A distribution's version, and what it requires. A server reads it again only once the folder has changed."""
    distribution = PathDistribution(folder)
    needed = (each for each in distribution.requires or [] if "extra" not in each.partition(";")[2])
    return distribution.version, [_normalised(re.split(r"[^\w.-]", each)[0]) for each in needed]


@lru_cache(maxsize=1)
def _providers_among(installed: tuple[tuple[str, Path], ...]) -> dict[str, list[str]]:
    """As `importlib.metadata.packages_distributions`, but for another Python and ten times as fast."""
    providers = defaultdict(list)
    for name, folder in installed:
        for listing in ("top_level.txt", "RECORD"):
            with suppress(OSError):
                for module in set(re.findall(rb"(?m)^\w+", (folder / listing).read_bytes())):
                    providers[module.decode()].append(name)
                break
    return providers


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


@cache
def _search_path(kernel: Kernel) -> list[str]:
    """Asked of a fresh process, since this one's path depends on how it was started."""
    program = "import json, sys; print(json.dumps(sys.path[1:]))"
    python, environment = kernel.python, dict(kernel.environment)
    try:
        printed = subprocess.run([python, "-c", program], env=environment, cwd="/", capture_output=True, check=True)
        return list(json.loads(printed.stdout.splitlines()[-1]))
    except (OSError, subprocess.CalledProcessError) as error:
        raise CourseError(f"{python} cannot be started: {error}") from None
