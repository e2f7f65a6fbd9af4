"""Which answer each marker has open, so that nobody else is given it. A seat is one tab of a browser."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, delete, select

from autograder.gradebook.marking_tables import CLAIM

LASTS_SECONDS = 180  # an open screen renews it, so this is how long a closed one keeps its answer


class Seat(NamedTuple):
    id: str
    marker: str


class Claims:
    """Use it in a write transaction, so that looking and claiming are one step."""

    def __init__(self, connection: Connection, cell: str, seat: Seat) -> None:
        self._connection, self._cell, self._seat = connection, cell, seat

    def of_others(self) -> dict[str, str]:
        """The marker who has each answer, by its owner."""
        query = select(*CLAIM.c["owner", "marker"]).filter_by(cell=self._cell).where(CLAIM.c.seat != self._seat.id)
        return dict(self._connection.execute(query.where(CLAIM.c.expires > time.time())).all())

    def take(self, owner: str | None) -> None:
        """Give up what this seat had, and hold this answer."""
        now, seat = time.time(), self._seat
        same_answer = (CLAIM.c.owner == owner) & (CLAIM.c.cell == self._cell)
        self._connection.execute(
            delete(CLAIM).where((CLAIM.c.seat == seat.id) | (CLAIM.c.expires <= now) | same_answer)
        )
        if owner:
            row = {"owner": owner, "cell": self._cell, "marker": seat.marker, "expires": now + LASTS_SECONDS}
            self._connection.execute(CLAIM.insert().values(seat=seat.id, **row))
