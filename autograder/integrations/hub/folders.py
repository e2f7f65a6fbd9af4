"""Who may open what: the course, the exchange, and the copy of our package that ran the set-up."""

import json
import os
import pwd
import shutil
from contextlib import suppress
from pathlib import Path

from autograder.course.errors import CourseError
from autograder.integrations.exchange.collect import LOGINS
from autograder.integrations.hub.site import Ownership, Site
from autograder.integrations.hub.system import account_of, run

# nbgrader's modes, and a sticky bit wherever students can write, so that none can remove or rename another's work.
_ROOT_MODE = 0o1777
_MODES = {".": 0o755, "outbound": 0o755, "inbound": 0o3733, "feedback": 0o711}


def require_reachable(path: Path, advice: str) -> None:
    """Other accounts must be able to get to it, and unable to put something else in its place."""
    for parent in filter(Path.exists, path.parents):
        mode = parent.stat().st_mode
        if not mode & 0o001:
            raise CourseError(f"Other accounts cannot reach {path}, because {parent} is closed to them. {advice}")
        if mode & 0o002 and not mode & 0o1000:
            raise CourseError(f"Anyone could replace {path}, because everyone can write to {parent}. {advice}")


def make_folder(site: Site, path: Path) -> None:
    if missing := [each for each in (path, *path.parents) if not each.exists()]:
        site.made += map(str, missing)
        site.save()
        path.mkdir(parents=True)


def give_course(site: Site) -> None:
    course = Path(site.course)
    _remember(site, course)
    course.chmod(0o700)
    _give(course, site.grader)
    run("tee", course / ".autograder" / LOGINS, user=site.grader, text=json.dumps(site.logins))


def open_exchange(site: Site) -> None:
    root, ours = Path(site.exchange), site.course_exchange
    make_folder(site, root)
    root.chmod(_ROOT_MODE)
    for name, mode in _MODES.items():
        if (ours / name).is_symlink():
            raise CourseError(f"{ours / name} is a link, which a student may have put there. Remove it.")
        make_folder(site, ours / name)
        if name == "." and str(ours) not in site.made:
            _remember(site, ours)
        shutil.chown(ours / name, site.grader, site.grader)
        (ours / name).chmod(mode)
    for name in ("outbound", "feedback"):  # not what is in inbound, whose owners and change times are the evidence
        _give(ours / name, site.grader)
    # nbgrader opens each submission to everyone who learns its name. This keeps out all but its owner and the grader.
    run("setfacl", "--default", "--modify", f"u::rwx,g::rwx,o::rx,g:{site.group}:---", ours / "inbound")


def close_to_hub(site: Site, path: Path) -> None:
    """To the Hub's accounts only, so that nothing changes for anyone else on the machine."""
    site.closed.setdefault(str(path), "system.posix_acl_access" in os.listxattr(path))
    site.save()
    run("setfacl", "--modify", f"g:{site.group}:---", path)


def put_back(site: Site) -> None:
    """While the grader's account and the Hub's group still exist."""
    for name, had_list in site.closed.items():
        with suppress(CourseError):  # it has gone
            run("setfacl", *(["--remove", f"g:{site.group}"] if had_list else ["--remove-all"]), name)
    for name, was in site.taken_over.items():
        if Path(name).exists() and (grader := account_of(site.grader)):
            run("chown", "-R", "-h", f"--from={grader.pw_uid}", f"+{was.uid}:+{was.gid}", name)
            Path(name).chmod(was.mode)
    if str(site.course_exchange) in site.made:
        shutil.rmtree(site.course_exchange, ignore_errors=True)
    elif (inbound := site.course_exchange / "inbound").is_dir():
        run("setfacl", "--remove-default", inbound)
    for name in sorted(site.made, reverse=True):
        with suppress(OSError):  # something else has come to live there
            Path(name).rmdir()


def _remember(site: Site, path: Path) -> None:
    site.taken_over.setdefault(str(path), Ownership.of(path))
    site.save()


def _give(folder: Path, name: str) -> None:
    """Files that it has already are left alone: a new change time would have their submissions graded again."""
    account = pwd.getpwnam(name)
    owner = f"+{account.pw_uid}:+{account.pw_gid}"
    run("find", folder, "!", "-user", name, "-exec", "chown", "-h", owner, "{}", "+")
