"""Watering and spraying, as the grower noted them. They are few and kept for good."""

from datetime import datetime
from typing import Literal

from edge.store.database import Database

Activity = Literal["watering", "spraying"]


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, zone: str, activity: Activity, at: datetime) -> None:
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO records (zone, activity, at) VALUES (?, ?, ?)",
                (zone, activity, at.timestamp()),
            )

    def latest(self, zone: str, activity: Activity, now: datetime) -> datetime | None:
        """The last in the past year. One from the future, or from 1970, was made under a wrong clock."""
        [(at,)] = self._database.query(
            "SELECT max(at) FROM records WHERE zone = ? AND activity = ? AND at BETWEEN ? AND ?",
            (zone, activity, now.timestamp() - 366 * 86400, now.timestamp() + 3600),
        )
        return None if at is None else min(now, datetime.fromtimestamp(at, now.tzinfo))
