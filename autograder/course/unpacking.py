"""The first cell of a packed notebook. Its text is copied there, so it must stand alone and run on Python 3.10."""


def _unpack_course_files(packed: str) -> None:
    import atexit
    import base64
    import importlib
    import io
    import os
    import shutil
    import sys
    import tempfile
    import zipfile
    from pathlib import Path

    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # the grader has the instructor's own copies
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(packed)))
    # The kit goes out of the way, since another notebook in this folder may bring a different one.
    kit = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, kit, ignore_errors=True)
    for entry in archive.infolist():
        path = Path(kit if entry.filename.startswith("autograder/") else "", entry.filename)
        if path.exists() and (path.is_dir() or path.read_bytes() != archive.read(entry)):
            spare = next(name for n in range(1, 10**6) if not os.path.exists(name := f"{path}.old{n}"))
            print(f"{path} was not this notebook's, and is now {path.rename(spare)}.")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.read(entry))
            path.chmod(entry.external_attr >> 16)
    sys.path.insert(0, kit)
    importlib.invalidate_caches()
