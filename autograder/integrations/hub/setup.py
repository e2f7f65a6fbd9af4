"""Make and remove a Hub. Each change is first a step of a plan, which a person can read and refuse."""

import grp
import ipaddress
import re
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.course.errors import CourseError
from autograder.integrations.hub import accounts, environments, folders, running, systemd
from autograder.integrations.hub.check import course_problems
from autograder.integrations.hub.site import Site
from autograder.integrations.hub.survey import Survey
from autograder.integrations.hub.system import account_of, require_tools, tool

_CONFIG = """\
# Put your own options at the end. The rest comes from the options given to `autograder hub`.
from autograder.integrations.hub.services import configure_site

c = get_config()
configure_site(c, {folder!r})
"""


@dataclass
class Step:
    text: str
    do: Callable[[], None]


def new_site(folder: Path, course: Survey) -> Site:
    site = Site(folder=str(folder), course=course.root, course_id=course.course_id, exchange=course.exchange)
    site.logins = course.logins  # from an earlier Hub
    if not re.fullmatch(r"[\w.-]*[^\W_]", site.course_id, re.ASCII):
        raise CourseError(
            f"For a Hub, course_id needs ASCII letters, digits, '.', '-' and '_', and must end in a letter or a "
            f"digit. It is {site.course_id!r}."
        )
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty and holds no Hub. Name another with --folder.")
    for name in (site.grader, site.group):
        if account_of(name) or name in (each.gr_name for each in grp.getgrall()):
            raise CourseError(f"The account or group {name} exists. If this course has a Hub, name its --folder.")
    if Path(course.root) in (Path.home(), *folder.parents, *Path(site.exchange).parents, *environments.PACKAGE.parents):
        raise CourseError(
            f"{course.root} holds more than the course, and all of it would go to the grader's account. Keep your "
            "home, the Hub, the exchange and this package outside it. `autograder init /srv/NAME` makes a new course."
        )
    return site


def plan(site: Site, course: Survey, adopt: Collection[str]) -> list[Step]:
    """Changes nothing, and refuses whatever would stop the set-up half way."""
    reserved = accounts.system_names() | {site.grader, site.group}
    _check(site, course, reserved)
    students = course.students.keys() - site.staff  # an instructor who tries an assignment joins the gradebook
    site.logins = accounts.assign_logins(students, site.logins, {*reserved, *site.staff})
    new = sorted({*site.logins, *site.staff} - accounts.members(site))
    accounts.check_free(new, {*adopt, *site.adopted})
    adopted, created = [name for name in new if account_of(name)], [name for name in new if not account_of(name)]

    text = f"Keep the Hub's settings, its database and its unit for systemd in {site.folder}."
    steps = [*_clearing_up(site), Step(text, partial(_write_settings, site))]
    if not account_of(site.grader):
        text = f"Add the group {site.group}, and the account {site.grader} to run formgrader and the watcher."
        steps.append(Step(text, partial(accounts.create_grader, site)))
    if not environments.are_current(site):
        text = f"Install the students' and the staff's Python environments there, on {site.python}."
        steps.append(Step(text, partial(environments.build, site)))
    text = f"Give {site.course} to {site.grader}, and close it to everyone else."
    steps.append(Step(text, partial(folders.give_course, site)))
    text = f"Set up the exchange in {site.course_exchange}. {site.exchange} becomes writable by all, as nbgrader needs."
    steps.append(Step(text, partial(folders.open_exchange, site)))
    if not (references := environments.references()).is_relative_to(site.folder):
        text = f"Close {references}, which holds the answers, to the Hub's accounts."
        steps.append(Step(text, partial(folders.close_to_hub, site, references)))
    if created:
        named = [name if site.logins.get(name, name) == name else f"{name} ({site.logins[name]})" for name in created]
        text = f"Add accounts, each with a private home and a random password, for {len(created)}: {', '.join(named)}."
        steps.append(Step(text, partial(accounts.create, site, created, course.students)))
    if adopted:
        text = f"Let these existing accounts log in, and make their homes private: {', '.join(adopted)}."
        steps.append(Step(text, partial(accounts.adopt, site, adopted)))
    return steps


def _check(site: Site, course: Survey, reserved: set[str]) -> None:
    require_tools()
    if not site.staff:
        raise CourseError("Name at least one --instructor.")
    for name in site.staff:
        if name in reserved or not accounts.is_valid(name):
            raise CourseError(f"{name!r} cannot be a log-in. Use a lower-case name that the system does not use.")
        if name in site.logins:
            raise CourseError(f"{name} is the log-in of the student {site.logins[name]}. Choose another name.")
    if (course.course_id, course.exchange) != (site.course_id, site.exchange):
        raise CourseError(
            f"This Hub was made for course_id {site.course_id!r} and the exchange {site.exchange}. Put those back in "
            "course_config.py."
        )
    for problem in course_problems(course):
        raise CourseError(problem)
    try:
        ipaddress.ip_address(site.ip)
    except ValueError:
        raise CourseError(f"--ip needs an address such as 127.0.0.1 or 0.0.0.0, not {site.ip!r}.") from None
    environments.python_version(site.python)
    folders.require_reachable(Path(site.course), f"Move the course, say to /srv/{site.course_id}.")
    folders.require_reachable(Path(site.folder), "Name another --folder.")
    folders.require_reachable(Path(site.exchange), "Set another exchange in course_config.py.")
    folders.require_reachable(Path(tool(site.python)).resolve(), "Name the system's Python with --python.")


def _write_settings(site: Site) -> None:
    Path(site.folder).mkdir(parents=True, exist_ok=True)
    Path(site.folder).chmod(0o755)
    site.save()
    site.private.mkdir(0o700, exist_ok=True)
    if not site.config_file.exists():
        site.config_file.write_text(_CONFIG.format(folder=site.folder))
    systemd.write_unit(site)


def _clearing_up(site: Site) -> list[Step]:
    if not running.leftovers(site):
        return []
    return [
        Step("Stop the proxy and the servers that the last Hub left running.", partial(running.stop_leftovers, site))
    ]


def removal_plan(site: Site) -> list[Step]:
    if pid := site.running_pid():
        raise CourseError(f"The Hub is running as process {pid}. Stop it first.")
    text = f"Give {site.course} back to its earlier owner, with its grades and all collected work."
    if site.closed:
        text += f" Restore the access list of {', '.join(site.closed)}."
    if str(site.course_exchange) in site.made:
        text += f" Delete {site.course_exchange}, with any work not yet collected."
    names = ", ".join(accounts.made(site)) or "none"
    steps = _clearing_up(site)
    if systemd.is_enabled(site):
        steps.append(Step(f"Take {site.unit_file.name} out of systemd.", partial(systemd.disable, site)))
    return [
        *steps,
        Step(text, partial(folders.put_back, site)),
        Step(f"Delete these accounts, with their processes and home folders: {names}.", partial(accounts.delete, site)),
        Step(f"Delete {site.folder}.", partial(shutil.rmtree, site.folder)),
    ]
