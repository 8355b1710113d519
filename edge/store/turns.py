"""The last turns of each conversation. An hour after a turn, it is forgotten."""

from datetime import datetime
from typing import NamedTuple

from edge.store.database import Database

KEEP_S = 3600
KEEP_TURNS = 6


class Turn(NamedTuple):
    question: str
    answer: str
    zone: str | None


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, conversation: str, turn: Turn, now: datetime) -> None:
        at = now.timestamp()
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM turns WHERE at < ? OR at > ?", (at - KEEP_S, at + KEEP_S))
            connection.execute(
                "INSERT INTO turns (conversation, at, question, answer, zone) VALUES (?, ?, ?, ?, ?)",
                (conversation, at, *turn),
            )

    def recent(self, conversation: str, now: datetime) -> list[Turn]:
        """Oldest first."""
        rows = self._database.query(
            "SELECT question, answer, zone FROM turns WHERE conversation = ? AND at >= ? ORDER BY id DESC LIMIT ?",
            (conversation, now.timestamp() - KEEP_S, KEEP_TURNS),
        )
        return [Turn(*row) for row in reversed(rows)]
