"""How markers arrived at the scores and comments in nbgrader's own tables.

Rows hang on nbgrader's ids: `notebook` is one of an assignment's notebooks, and `owner` is one student's copy of it.
Those ids outlast a rename, and no two courses share one. `cell` is a grade id.
"""

from typing import Any

from sqlalchemy import Column, Double, Integer, LargeBinary, MetaData, String, Table, Text

TABLES = MetaData()


def _key(name: str, length: int = 32) -> Column[Any]:
    return Column(name, String(length), primary_key=True)


RUBRIC = Table(
    "autograder_rubric",
    TABLES,
    _key("notebook"),
    _key("cell", 128),
    Column("rubric", LargeBinary(2**24), nullable=False),
)
MARK = Table(
    "autograder_mark",
    TABLES,
    _key("owner"),
    _key("cell", 128),
    Column("marker", Text, nullable=False),
    Column("saved", Double, nullable=False),
    Column("score", Double, nullable=False),
    Column("note", Text, nullable=False),
    Column("mark", LargeBinary(2**24), nullable=False),
)
CLAIM = Table(
    "autograder_claim",
    TABLES,
    _key("seat", 64),
    Column("owner", String(32), nullable=False),
    Column("cell", String(128), nullable=False),
    Column("marker", Text, nullable=False),
    Column("expires", Double, nullable=False),
)
PASSAGE = Table(
    "autograder_passage",
    TABLES,
    _key("owner"),
    _key("holder", 128),
    _key("cell", 128),
    _key("origin"),
    Column("place", Integer, nullable=False),
    Column("text", Text, nullable=False),
)
GROUP_COMMENT = Table(
    "autograder_group_comment",
    TABLES,
    _key("id"),
    Column("notebook", String(32), nullable=False),
    Column("cell", String(128), nullable=False),
    Column("holder", String(128), nullable=False),
    Column("part", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("score", Double),
    Column("marker", Text, nullable=False),
    Column("saved", Double, nullable=False),
)
GROUP_MEMBER = Table(
    "autograder_group_member",
    TABLES,
    _key("comment"),
    _key("owner"),
    Column("answer", String(64)),  # a digest; null once the student has left the group
    Column("cause", String(64)),
    Column("score", Double),  # what the group's score wrote for this student, if it did
)
