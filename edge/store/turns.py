"""The last turns of each conversation. An hour after a turn, it is forgotten.

Where the file cannot be used they are kept in memory, so a follow-up still works and nothing here raises.
"""

from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from edge.errors import StoreError
from edge.store.database import Database

KEEP_S = 3600
KEEP_TURNS = 6


class Turn(NamedTuple):
    question: str
    answer: str
    zone: str | None


class Turns:
    def __init__(self, database: Database) -> None:
        self._databases = (database, Database(None))

    def add(self, conversation: str, turn: Turn, now: datetime) -> None:
        at = now.timestamp()
        for database in self._databases:
            with suppress(StoreError):
                with database.transaction() as connection:
                    connection.execute("DELETE FROM turns WHERE at < ? OR at > ?", (at - KEEP_S, at + KEEP_S))
                    connection.execute(
                        "INSERT INTO turns (conversation, at, question, answer, zone) VALUES (?, ?, ?, ?, ?)",
                        (conversation, at, *turn),
                    )
                return

    def amend(self, conversation: str, turn: Turn, added_at: datetime) -> None:
        """Give a turn that was added as it began the answer that it ended with."""
        for database in self._databases:
            with suppress(StoreError), database.transaction() as connection:
                connection.execute(
                    "UPDATE turns SET answer = ?, zone = ? WHERE conversation = ? AND at = ? AND question = ?",
                    (turn.answer, turn.zone, conversation, added_at.timestamp(), turn.question),
                )

    def recent(self, conversation: str, now: datetime) -> list[Turn]:
        """Oldest first."""
        rows = []
        for database in self._databases:
            with suppress(StoreError):
                rows += database.query(
                    "SELECT at, id, question, answer, zone FROM intact_turns WHERE conversation = ? AND at >= ?"
                    " ORDER BY id DESC LIMIT ?",
                    (conversation, now.timestamp() - KEEP_S, KEEP_TURNS),
                )
        return [Turn(*row[2:]) for row in sorted(rows, key=lambda row: row[:2])[-KEEP_TURNS:]]
