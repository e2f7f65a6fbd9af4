"""What the command leaves unimported still works when it is needed."""

import subprocess
import sys
import zipfile

PROGRAM = """
import sys
from autograder.cli.start_up import import_less
import_less()
from nbgrader.utils import unzip
assert "setuptools" not in sys.modules
unzip("work.zip", ".")
"""


def test_nbgrader_still_unpacks_an_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("answer.txt", "42")
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, check=True)
    assert (tmp_path / "answer.txt").read_text() == "42"
