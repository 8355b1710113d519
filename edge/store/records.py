"""What the grower has done. A record that is undone stays, marked, and counts for nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from edge.agronomy.records import LONGEST_INTERVAL_DAYS, Activity, Record
from edge.exchange import new_id
from edge.store.database import Database

_DAY_S = 86400
_LOOK_BACK_S = (LONGEST_INTERVAL_DAYS + 1) * _DAY_S
_COLUMNS = "key, zone, activity, at, product, note, harvest_interval_days, undone_after_s"
_STANDING = "undone_after_s IS NULL"
_INTACT = "records"


class Records:
    """Safe to share between threads."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Each is called with the zone, on the thread that made the change, so it must not block.
        self.on_change: list[Callable[[str], None]] = []

    def add(
        self,
        zone: str,
        activity: Activity,
        at: datetime,
        *,
        id: str | None = None,
        product: str | None = None,
        note: str | None = None,
        harvest_interval_days: float | None = None,
        noted_at: datetime | None = None,
        message: str | None = None,
    ) -> Record:
        """If there is one with this id already, that is returned and nothing is added."""
        key, noted_after_s = id or new_id(), (noted_at or at).timestamp() - at.timestamp()
        values = key, zone, activity, at.timestamp(), product, note, harvest_interval_days, None, noted_after_s, message
        find = f"SELECT {_COLUMNS} FROM {_INTACT} WHERE key = ?"
        with self._database.transaction() as connection:
            if first := connection.execute(find, (key,)).fetchone():
                return _record(first, at)
            connection.execute(  # in the place of a damaged one, if need be
                f"INSERT OR REPLACE INTO records ({_COLUMNS}, noted_after_s, message) VALUES (?{', ?' * 9})", values
            )
            record = _record(connection.execute(find, (key,)).fetchone(), at)
        self._changed(zone)
        return record

    def undo(self, id: str, now: datetime) -> Record | None:
        """None if there is no such record. Undoing it again changes nothing."""
        with self._database.transaction() as connection:
            connection.execute(
                f"UPDATE records SET undone_after_s = ? - at WHERE {_STANDING}"
                f" AND id = (SELECT id FROM {_INTACT} WHERE key = ?)",
                (now.timestamp(), id),
            )
            row = connection.execute(f"SELECT {_COLUMNS} FROM {_INTACT} WHERE key = ?", (id,)).fetchone()
        if row is None:
            return None
        record = _record(row, now)
        self._changed(record.zone)
        return record

    def newest(
        self,
        now: datetime,
        *,
        zone: str | None = None,
        activity: Activity | None = None,
        since: float | None = None,
        until: float | None = None,
        limit: int = -1,
    ) -> list[Record]:
        """Newest first, in the time zone of `now`."""
        tests = {"zone = ?": zone, "activity = ?": activity, "at >= ?": since, "at <= ?": until}
        given = {test: value for test, value in tests.items() if value is not None}
        rows = self._database.query(
            f"SELECT {_COLUMNS} FROM {_INTACT} WHERE {' AND '.join([_STANDING, *given])}"
            " ORDER BY at DESC, id DESC LIMIT ?",
            (*given.values(), limit),
        )
        return [_record(row, now) for row in rows]

    def last(self, zone: str, activity: Activity, now: datetime) -> Record | None:
        """In the past year. One from the future, or from 1970, was made under a wrong clock."""
        since, until = now.timestamp() - _LOOK_BACK_S, now.timestamp() + 3600
        for record in self.newest(now, zone=zone, activity=activity, since=since, until=until, limit=1):
            return record if record.at.timestamp() <= now.timestamp() else replace(record, at=now)
        return None

    def latest(self, zone: str, activity: Activity, now: datetime) -> datetime | None:
        record = self.last(zone, activity, now)
        return record.at if record else None

    def sprayings(self, zone: str, now: datetime) -> list[Record]:
        """All that may bear on picking, newest first. A wrong clock must not hide one, so the future's are here too."""
        return self.newest(now, zone=zone, activity="spraying", since=now.timestamp() - _LOOK_BACK_S)

    def _changed(self, zone: str) -> None:
        for listener in self.on_change:
            listener(zone)


def _record(row: Sequence[Any], now: datetime) -> Record:
    key, zone, activity, at, product, note, interval_days, undone_after_s = row
    undone_at = None if undone_after_s is None else datetime.fromtimestamp(at + undone_after_s, now.tzinfo)
    return Record(key, zone, activity, datetime.fromtimestamp(at, now.tzinfo), product, note, interval_days, undone_at)
