"""Markers' comments, kept where formgrader keeps them.

nbgrader has a comment for each answer and task, and none for a test. What is said about a test is therefore a
*passage* of the comment on its answer, the *holder*. It begins with a line that names the part, and we keep a copy by
which to find it again. A passage that someone has reworded in formgrader is theirs from then on.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select, update

from autograder.course.errors import CourseError
from autograder.gradebook import database as db
from autograder.gradebook.marking_tables import PASSAGE

_BREAK = "\n\n"


class About(NamedTuple):
    cell: str
    origin: str  # a group comment's id, or empty for a marker's words to one student


class Comment(NamedTuple):
    own: str  # all that is in no passage
    passages: dict[About, str]

    @classmethod
    def split(cls, text: str, known: Mapping[About, str]) -> "Comment":
        rest, found = f"\n{text}\n", set()
        for about in sorted(known, key=lambda each: -len(known[each])):  # one may be the beginning of another
            before, passage, after = rest.rpartition(f"\n{known[about]}\n")
            if passage:
                rest = f"\n{paragraphs([before, after])}\n"
                found.add(about)
        return cls(rest[1:-1], {about: passage for about, passage in known.items() if about in found})

    def words(self, about: About) -> str:
        """A passage without its first line."""
        return self.passages.get(about, "").partition("\n")[2]


def paragraphs(texts: Iterable[str]) -> str:
    return _BREAK.join(filter(None, (text.strip("\n") for text in texts)))


class Comments:
    """The comments on one cell, by owner. Changes are made in memory, and `save` stores them together."""

    def __init__(self, connection: Connection, notebook: str, holder: str, owners: Collection[str]) -> None:
        self._connection, self._holder, self._changed = connection, holder, set[str]()
        known = read_passages(connection, owners)
        cells = select(db.CELL.c.id).filter_by(notebook_id=notebook, name=holder)
        query = select(db.COMMENT.c["id", "notebook_id", "manual_comment"]).where(db.COMMENT.c.cell_id.in_(cells))
        rows = connection.execute(query.where(db.COMMENT.c.notebook_id.in_(owners))).all()
        self._ids = {owner: key for key, owner, _ in rows}
        self._comments = {owner: Comment.split(text or "", known.get((owner, holder), {})) for _, owner, text in rows}

    def __getitem__(self, owner: str) -> Comment:
        return self._comments.get(owner) or Comment("", {})

    def set_own(self, owner: str, text: str) -> None:
        self._set(owner, self[owner]._replace(own=text))

    def set_passage(self, owner: str, about: About, part: str, text: str) -> None:
        """Empty text takes it out."""
        passages = self[owner].passages | {about: text and f"**About `{' '.join(part.split())}`:**\n{text}"}
        self._set(owner, self[owner]._replace(passages={key: each for key, each in passages.items() if each}))

    def _set(self, owner: str, comment: Comment) -> None:
        if comment == self[owner]:
            return
        if owner not in self._ids:
            raise CourseError(
                "Nothing was saved: this part has no answer cell, so nbgrader has no place for a comment."
            )
        self._comments[owner] = comment
        self._changed.add(owner)

    def save(self) -> None:
        if not self._changed:
            return
        changed = {owner: self[owner] for owner in self._changed}
        texts = [
            {"key": self._ids[owner], "text": paragraphs([each.own, *each.passages.values()]) or None}
            for owner, each in changed.items()
        ]
        statement = update(db.COMMENT).where(db.COMMENT.c.id == bindparam("key"))
        self._connection.execute(statement.values(manual_comment=bindparam("text")), texts)
        self._connection.execute(delete(PASSAGE).filter_by(holder=self._holder).where(PASSAGE.c.owner.in_(changed)))
        passages = [
            {"owner": owner, "holder": self._holder, "place": place, "text": text, **about._asdict()}
            for owner, each in changed.items()
            for place, (about, text) in enumerate(each.passages.items())
        ]
        if passages:
            self._connection.execute(PASSAGE.insert(), passages)
        self._changed.clear()


def read_passages(connection: Connection, owners: Collection[str]) -> dict[tuple[str, str], dict[About, str]]:
    """By owner and holder."""
    known: dict[tuple[str, str], dict[About, str]] = {}
    if owners and db.has_marking_tables(connection):
        for row in connection.execute(select(PASSAGE).where(PASSAGE.c.owner.in_(owners)).order_by(PASSAGE.c.place)):
            known.setdefault((row.owner, row.holder), {})[About(row.cell, row.origin)] = row.text
    return known


def by_part(text: str, holder: str, known: Mapping[About, str]) -> dict[str, str]:
    """One of nbgrader's comments, shared out among the cells that it is about."""
    comment, parts = Comment.split(text, known), {}
    if comment.own:
        parts[holder] = comment.own
    for about in comment.passages:
        parts[about.cell] = paragraphs([parts.get(about.cell, ""), comment.words(about)])
    return parts
