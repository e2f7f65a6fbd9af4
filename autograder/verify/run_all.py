"""Run an untouched release from top to bottom in a real kernel, as a student's first Run All does."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from autograder.course.assignment import Assignment
from autograder.course.course import Course
from autograder.course.files import replace_folder
from autograder.course.kit import kit_files
from autograder.course.released import released_notebook

_PATIENCE = 600  # seconds. A cell that grading skips may be slow, and a student can wait for it.


def stops(course: Course, assignment: Assignment) -> Iterator[str]:
    """The cells at which Run All would stop."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, assignment.name)
        replace_folder(folder, assignment.files | kit_files(course, assignment), 0o755)
        for source in assignment.notebooks:
            for fault in _run(released_notebook(source), folder, max(_PATIENCE, int(course.cell_seconds))):
                yield f"{source.name}.ipynb, {fault}"


def _run(notebook: Any, folder: Path, seconds: int) -> list[str]:
    faults: list[str] = []

    def note(cell: Any, cell_index: int, execute_reply: Mapping[str, Any]) -> None:
        reply, name = execute_reply["content"], cell.metadata.get("nbgrader", {}).get("grade_id", cell_index + 1)
        # A student's kernel can ask for input, and JupyterLab goes on past a cell with this tag.
        expected = reply.get("ename") == "StdinNotImplementedError" or "raises-exception" in cell.metadata.get(
            "tags", ()
        )
        if reply["status"] == "error" and not expected:
            faults.append(f"cell {name}, stops with {reply['ename']}: {reply['evalue'][:200]}")

    # With no folders of kernels to search, "python3" is this interpreter, which is the one that grades.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, timeout=seconds, allow_errors=True, on_cell_executed=note)
    client.skip_cells_with_tag = ""  # Run All knows nothing of `skip-execution`
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NBGRADER_")}
    try:
        client.execute(cwd=str(folder), env=environment, stdout=DEVNULL, stderr=DEVNULL, cleanup_kc=True)
    except CellTimeoutError:
        faults.append(f"a cell is still running after {seconds} seconds.")
    except DeadKernelError:
        faults.append("a cell kills the kernel.")
    return faults
