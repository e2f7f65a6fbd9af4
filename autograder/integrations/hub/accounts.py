"""Unix accounts for a course. Those that we made are the members of the Hub's group that were not adopted."""

import csv
import grp
import os
import pwd
import re
import secrets
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

from autograder.course.errors import CourseError
from autograder.integrations.hub.site import Site
from autograder.integrations.hub.system import account_of, run
from autograder.reports.markup import spreadsheet_text

_VALID = re.compile(r"[a-z][a-z0-9_.-]{0,31}")  # the Hub lowers the case of what is typed at its log-in page
_PEOPLE = range(1000, 60000)  # the user ids that are not the system's
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def is_valid(name: str) -> bool:
    return bool(_VALID.fullmatch(name))


def system_names() -> set[str]:
    """Names that no person's account can have, since each account gets a group of its own name."""
    people = {each.pw_name for each in pwd.getpwall() if each.pw_uid in _PEOPLE}
    return ({each.pw_name for each in pwd.getpwall()} | {each.gr_name for each in grp.getgrall()}) - people


def assign_logins(students: Iterable[str], known: Mapping[str, str], reserved: Collection[str]) -> dict[str, str]:
    """Each log-in's student. An id is its own log-in where Unix allows, and a log-in once given never changes."""
    logins, placed = dict(known), set(known.values())
    for student in sorted(set(students) - placed, key=lambda student: (not is_valid(student), student)):
        stem = student if is_valid(student) else _simplified(student)
        for number in count(1):
            login = stem if number == 1 else f"{stem[:26]}-{number}"
            if login not in logins and login not in reserved:
                logins[login] = student
                break
    return logins


def _simplified(student: str) -> str:
    plain = unicodedata.normalize("NFKD", student.partition("@")[0]).encode("ascii", "ignore").decode().lower()
    stem = re.sub(r"[^a-z0-9_.-]+", "-", plain).strip("._-")
    return (stem if stem[:1].isalpha() else f"s{stem}")[:32]


def login_for(typed: str, site: Site) -> str:
    """The account that someone means by a log-in or a student's id. Case counts only where it tells two apart."""
    typed = typed.strip()
    names = {student: login for login, student in site.logins.items()}
    names |= {login: login for login in (*site.logins, *site.staff)}
    if typed in names:
        return names[typed]
    alike = {login for name, login in names.items() if name.casefold() == typed.casefold()}
    return alike.pop() if len(alike) == 1 else typed.lower()


def members(site: Site) -> set[str]:
    try:
        return set(grp.getgrnam(site.group).gr_mem)
    except KeyError:
        return set()


def check_free(new: Collection[str], adopt: Collection[str]) -> None:
    """Refuse to hand a student an account, or a home, that may be someone else's."""
    if strangers := sorted(name for name in new if account_of(name) and name not in adopt):
        raise CourseError(
            f"These accounts exist, and this Hub did not make them: {', '.join(strangers)}. Nothing was changed. If "
            f"each is the same person as in the course, add: {' '.join(f'--adopt {name}' for name in strangers)}"
        )
    for name in new:
        if not account_of(name) and os.path.lexists(home := Path("/home", name)):
            raise CourseError(f"{home} exists, but the account {name} does not. Move that folder away first.")


def create_grader(site: Site) -> None:
    run("groupadd", "--force", site.group)
    if not account_of(site.grader):
        _add(site.grader, Path(site.folder, "grader-home"), "--system")


def create(site: Site, names: Iterable[str], emails: Mapping[str, str]) -> None:
    """Each password is written down before it is set, so that an interruption loses none."""
    with open(site.passwords_file, "a", newline="", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        rows = csv.writer(file)
        if not file.tell():
            rows.writerow(["login", "password", "student", "email"])
        for name in names:
            password = "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(4))
            student = site.logins.get(name, "")
            rows.writerow([name, password, *map(spreadsheet_text, (student, emails.get(student, "")))])
            file.flush()
            _add(name, Path("/home", name), "--groups", site.group)
            run("chpasswd", text=f"{name}:{password}\n")


def _add(name: str, home: Path, *options: str) -> None:
    run("useradd", "--create-home", "--home-dir", home, "--user-group", "--shell", "/bin/bash", *options, name)
    home.chmod(0o700)


def adopt(site: Site, names: Collection[str]) -> None:
    site.adopted = sorted({*site.adopted, *names})
    site.save()
    for name in names:
        Path(pwd.getpwnam(name).pw_dir).chmod(0o700)
        run("gpasswd", "--add", name, site.group)


def made(site: Site) -> list[str]:
    return sorted(members(site) - set(site.adopted)) + ([site.grader] if account_of(site.grader) else [])


def delete(site: Site) -> None:
    for name in made(site):
        uid = pwd.getpwnam(name).pw_uid
        left = [each for each in psutil.process_iter(["uids"]) if each.info["uids"] and each.info["uids"].real == uid]
        for process in left:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(left, timeout=5)
        run("userdel", "--remove", name)
    with suppress(KeyError):
        run("groupdel", grp.getgrnam(site.group).gr_name)
