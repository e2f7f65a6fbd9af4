"""The marking screen's addresses, on any Jupyter server and behind that server's own log-in."""

import asyncio
import getpass
import re
import secrets
from collections.abc import Callable
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

import msgspec
from jupyter_server.base.handlers import JupyterHandler
from msgspec import Meta, Struct
from tornado import web

from autograder.course.course import Course
from autograder.course.errors import CourseError
from autograder.gradebook.claims import Seat
from autograder.gradebook.rubrics import RubricItem
from autograder.marking.desk import Desk
from autograder.marking.marker import LONGEST_TEXT, Marker, OvertakenError, Verdict
from autograder.marking.overview import Overview, list_answers
from autograder.marking.pages import render, view_as_json
from autograder.reports.comments import in_words, save_comment, withdraw_comment

CourseOf = Callable[[Any], Course]  # given the handler
_Body = TypeVar("_Body")
_DESKS = "autograder_desks"
# Only the page's own script runs, and nothing on it can reach the network. Pictures are inside the page.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{}'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def add_marking(application: Any, where: str, course_of: CourseOf) -> None:
    """Serve the screen under the path `where`, unless this server already does."""
    if _DESKS not in application.settings:
        application.settings[_DESKS] = {}
        root, name = application.settings["base_url"] + where, "/([^/]+)"
        routes = {
            "/?": _Assignments,
            f"{name}/?": _Overview,
            f"{name}/groups{name}": _Group,
            f"{name}/questions{name}{name}": _Question,
            f"{name}/questions{name}{name}/answers": _Answers,
        }
        options = {"root": root, "course_of": course_of}
        application.add_handlers(".*$", [(re.escape(root) + path, each, options) for path, each in routes.items()])
        # Tornado has put them last but one, and formgrader answers for every address under its own.
        rules = application.default_router.rules
        rules.insert(0, rules.pop(-2))


class _Handler(JupyterHandler):
    def initialize(self, root: str, course_of: CourseOf) -> None:
        self._root, self._course_of = root, course_of

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self._nonce = secrets.token_urlsafe(16)
        self.set_header("Content-Security-Policy", _POLICY.format(self._nonce))
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", (None, None))[1]
        message = f"The server could not do it ({status_code}). Its log says why."
        if isinstance(error, CourseError | msgspec.DecodeError | OSError):
            self.set_status(400)
            message = str(error)
        elif status_code in (403, 404):
            message = "You are no longer logged in here. Open the marking screen's address again in another tab."
        if self.request.method == "GET" and self.current_user:
            self.page("problem.html", message=message, assignment=next(iter(self.path_args or []), ""))
        else:
            self.reply({"error": message})

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, CourseError | msgspec.DecodeError):
            super().log_exception(kind, error, traceback)

    def desk(self, assignment: str) -> Desk:
        """Not for a worker thread: reading a source notebook changes the working folder for a moment."""
        course = self._course_of(self)
        desks: dict[tuple[str, str], Desk] = self.settings[_DESKS]
        key = (str(course.root), assignment)
        if key in desks:
            desks[key].follow(course)
        elif course.require(assignment) == assignment:
            desks[key] = Desk(course, assignment)
        else:
            raise CourseError(f"There is no assignment {assignment!r}.")
        return desks[key]

    @property
    def logged_in_as(self) -> str | None:
        """A Hub knows who each marker is. Elsewhere all share one token, and type a name."""
        return self.current_user.username if hasattr(self.current_user, "hub_user") else None

    def marker(self, typed: str) -> str:
        return self.logged_in_as or " ".join(typed.split())[:60] or getpass.getuser()

    def body(self, kind: type[_Body]) -> _Body:
        return msgspec.json.decode(self.request.body, type=kind)

    def page(self, name: str, /, assignment: str = "", **values: Any) -> None:
        def address(*parts: str) -> str:
            return "/".join([self._root, *(quote(part, safe="") for part in parts)])

        settings = {"xsrf": self.xsrf_token.decode(), "name": self.marker(""), "fixed": bool(self.logged_in_as)}
        formgrader = f"{self.base_url}formgrader/gradebook" if "nbgrader_formgrader" in self.settings else None
        shared = {"address": address, "nonce": self._nonce, "settings": settings, "formgrader": formgrader}
        self.finish(render(name, assignment=assignment, **shared, **values).encode(errors="replace"))

    def reply(self, value: dict[str, Any]) -> None:
        self.set_header("Content-Type", "application/json")
        self.finish(msgspec.json.encode(value))


class _Assignments(_Handler):
    @web.authenticated
    def get(self) -> None:
        self.page("assignments.html", assignments=self._course_of(self).assignments())


class _GroupRequest(Struct):
    marker: str = ""
    group: str | None = None
    comment: str | None = None  # the one to change, or None for a new one
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)] = ""
    score: float | None = None
    withdraw: bool = False


class _Overview(_Handler):
    @web.authenticated
    async def get(self, assignment: str) -> None:
        self.page("overview.html", assignment, overview=await asyncio.to_thread(Overview.read, self.desk(assignment)))

    @web.authenticated
    async def post(self, assignment: str) -> None:
        desk, asked = self.desk(assignment), self.body(_GroupRequest)
        marker = self.marker(asked.marker)

        def act() -> str:
            if asked.withdraw and asked.comment:
                return in_words("Withdrawn", withdraw_comment(desk.course, assignment, asked.comment))
            group = None if asked.comment and not asked.group else Overview.read(desk).group(asked.group or "").group
            saved = save_comment(desk.course, assignment, group, asked.comment, asked.text, asked.score, marker)
            return in_words("Saved", saved)

        self.reply({"said": await asyncio.to_thread(act)})


class _Group(_Handler):
    @web.authenticated
    async def get(self, assignment: str, key: str) -> None:
        overview = await asyncio.to_thread(Overview.read, self.desk(assignment))
        wrong = overview.group(key)
        following = overview.groups[overview.groups.index(wrong) + 1 :]
        self.page("group.html", assignment, wrong=wrong, following=next(iter(following), None))


class _Request(Struct):
    """At most one change, and then the answer to show: `open`, or else the next one `after`."""

    seat: Annotated[str, Meta(min_length=1, max_length=64)]
    marker: str = ""
    only_changed: bool = False
    save: Verdict | None = None
    undo: str | None = None
    item: RubricItem | None = None
    was: RubricItem | None = None
    keep: str | None = None
    notebook: str | None = None
    open: str | None = None
    after: str | None = None


class _Question(_Handler):
    @web.authenticated
    def get(self, assignment: str, notebook: str, cell: str) -> None:
        desk = self.desk(assignment)
        question = desk.question(notebook, cell)
        written = [each for each in desk.questions.values() if not each.is_test]
        following = None if question.is_test else next(iter(written[written.index(question) + 1 :]), None)
        folder = desk.course.path("source", assignment)
        self.page("question.html", assignment, question=question, following=following, folder=folder)

    @web.authenticated
    async def post(self, assignment: str, notebook: str, cell: str) -> None:
        desk, asked = self.desk(assignment), self.body(_Request)
        seat = Seat(asked.seat, self.marker(asked.marker))
        marker = Marker(desk, desk.question(notebook, cell), seat, asked.only_changed)
        self.reply(await asyncio.to_thread(_act, marker, asked))


def _act(marker: Marker, asked: _Request) -> dict[str, Any]:
    if asked.keep:
        marker.keep(asked.keep)
        return {}
    if asked.notebook:
        return {"html": render("notebook.html", work=marker.work(asked.notebook))}
    done: dict[str, Any] = {}
    show = asked.open
    try:
        if asked.save:
            marker.save(asked.save)
        elif asked.undo:
            marker.undo(asked.undo)
        elif asked.item:
            done["item"], done["updated"] = marker.set_item(asked.item, asked.was)
    except OvertakenError as error:
        done["refused"], show = str(error), asked.save.owner if asked.save else show
    return done | view_as_json(marker.open(show) if show else marker.next(asked.after), marker.question)


class _Answers(_Handler):
    @web.authenticated
    async def get(self, assignment: str, notebook: str, cell: str) -> None:
        desk = self.desk(assignment)
        question = desk.question(notebook, cell)
        rubric, answers = await asyncio.to_thread(list_answers, desk, question)
        self.page("answers.html", assignment, question=question, rubric=rubric, answers=answers)
