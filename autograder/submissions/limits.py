"""How large one submission may be."""

from collections.abc import Collection
from dataclasses import dataclass

MAX_FILES = 5000


class RefusedError(Exception):
    """One student's files cannot be taken. The message completes a sentence. The rest of the class goes on."""


@dataclass(frozen=True)
class Limit:
    megabytes: int
    spare_files: int = 0  # room for the assignment's own files, where they are among what is counted
    spare_bytes: int = 0

    @property
    def most_files(self) -> int:
        return MAX_FILES + self.spare_files

    @property
    def most_bytes(self) -> int:
        return self.megabytes * 2**20 + self.spare_bytes

    def check(self, sizes: Collection[tuple[str, int]]) -> None:
        if len(sizes) > self.most_files:
            raise RefusedError(f"it holds {len(sizes):,} files, and the limit is {MAX_FILES:,}.")
        if (total := sum(size for _, size in sizes)) > self.most_bytes:
            largest = max(sizes, key=lambda each: each[1])[0]
            raise RefusedError(
                f"it comes to {total / 2**20:,.1f} MB, and submission_mb is {self.megabytes}. "
                f"The largest file is {largest}."
            )
