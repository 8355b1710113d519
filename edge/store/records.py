"""What the grower has done. A record that is undone stays, marked, and counts for nothing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from edge.agronomy.records import ACTIVITIES, LONGEST_INTERVAL_DAYS, UNKNOWN_INTERVAL_DAYS, Activity, Record
from edge.exchange import new_id
from edge.store import boots, losses
from edge.store.database import Database

_DAY_S = 86400
_LOOK_BACK_S = (LONGEST_INTERVAL_DAYS + 1) * _DAY_S
_COLUMNS = "key, zone, activity, at, product, note, harvest_interval_days, undone_after_s"
_STANDING = "undone_after_s IS NULL"
_AHEAD_S = 3600  # a record further ahead than this was made under another clock
_MESSAGES_KNOWN = 1000
_IDS = 2**53

MOST_OF_A_KIND = 20_000  # for each zone and activity
_OF_A_KIND = "FROM records WHERE zone = ?1 AND activity = ?2"
_LAST_WITHIN_LIMIT = f"coalesce((SELECT at {_OF_A_KIND} ORDER BY at DESC LIMIT 1 OFFSET {MOST_OF_A_KIND - 1}), -1e18)"
# The last two stay, so that the latest can be undone. Each stays for a day, so that its id is known if it comes again.
_NOT_NEEDED = f"""
    SELECT id {_OF_A_KIND} AND at < max(?3 - ?4, {_LAST_WITHIN_LIMIT})
    AND (at < {_LAST_WITHIN_LIMIT} OR (
        sure_age_s(boot, at) > ?4 AND sure_age_s(boot, at + noted_after_s) > {_DAY_S}
        AND NOT (?2 = 'spraying' AND {_STANDING} AND sure_age_s(boot, at) <= {UNKNOWN_INTERVAL_DAYS * _DAY_S})
    ))
    AND NOT ({_STANDING} AND sure_age_s(boot, at) <= coalesce(harvest_interval_days + 1, -1e9) * {_DAY_S})
    AND id NOT IN (SELECT id {_OF_A_KIND} AND {_STANDING} AND at <= ?3 ORDER BY at DESC LIMIT 2)
    LIMIT 1000
"""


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
        dated: bool = False,
    ) -> Record:
        """If there is one with this id already, that is returned and nothing is added.

        `dated` says that `at` came from another clock, so that setting ours must not move it.
        """
        key, noted_after_s = id or new_id(), (noted_at or at).timestamp() - at.timestamp()
        values = key, zone, activity, at.timestamp(), product, note, harvest_interval_days, None, noted_after_s, message
        find = f"SELECT {_COLUMNS} FROM intact_records WHERE key = ?"
        with self._database.transaction(patient=True) as connection:
            if first := connection.execute(find, (key,)).fetchone():
                return _record(first, at)
            connection.execute(  # in the place of a damaged one, if need be
                f"INSERT OR REPLACE INTO records ({_COLUMNS}, noted_after_s, message, boot) VALUES (?{', ?' * 10})",
                (*values, boots.DATED if dated else None),
            )
            record = _record(connection.execute(find, (key,)).fetchone(), at)
        self._changed(zone)
        return record

    def made_by(self, message: str) -> str | None:
        """The id of the record that this MQTT message made, if it is among the latest."""
        latest = f"id > (SELECT max(id) FROM records) - {_MESSAGES_KNOWN}"
        sql = f"SELECT key FROM intact_records WHERE {latest} AND message = ? ORDER BY id DESC LIMIT 1"
        return next((key for (key,) in self._database.query(sql, (message,), patient=True)), None)

    def undo(self, id: str, now: datetime) -> Record | None:
        """None if there is no such record. Undoing it again changes nothing."""
        with self._database.transaction(patient=True) as connection:
            connection.execute(
                f"UPDATE records SET undone_after_s = ? - at WHERE {_STANDING}"
                f" AND id = (SELECT id FROM intact_records WHERE key = ?)",
                (now.timestamp(), id),
            )
            row = connection.execute(f"SELECT {_COLUMNS} FROM intact_records WHERE key = ?", (id,)).fetchone()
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
            f"SELECT {_COLUMNS} FROM intact_records WHERE {' AND '.join([_STANDING, *given])}"
            " ORDER BY at DESC, id DESC LIMIT ?",
            (*given.values(), limit),
        )
        return [_record(row, now) for row in rows]

    def last(self, zone: str, activity: Activity, now: datetime) -> Record | None:
        """In the past year. One from the future, or from 1970, was made under a wrong clock."""
        since, until = now.timestamp() - _LOOK_BACK_S, now.timestamp() + _AHEAD_S
        for record in self.newest(now, zone=zone, activity=activity, since=since, until=until, limit=1):
            return record if record.at.timestamp() <= now.timestamp() else replace(record, at=now)
        return None

    def latest(self, zone: str, activity: Activity, now: datetime) -> datetime | None:
        record = self.last(zone, activity, now)
        return record.at if record else None

    def sprayings(self, zone: str, now: datetime) -> list[Record]:
        """All that may bear on picking, newest first. A wrong clock must not hide one, so the future's are here too."""
        self._database.inspect("records", every_s=60)
        return self.newest(now, zone=zone, activity="spraying", since=now.timestamp() - _LOOK_BACK_S)

    def are_misdated(self, zone: str, now: datetime) -> bool:
        """The clock was set and they could not follow it, or the last watering or spraying noted is yet to come."""
        last = f"SELECT max(id) FROM records WHERE zone = ?1 AND activity = column1 AND {_STANDING} AND at"
        ahead = f"({last} > ?2) IS NOT NULL AND ({last} > ?2) > coalesce(({last} <= ?2), 0)"
        sql = f"SELECT 1 FROM (VALUES ('watering'), ('spraying')) WHERE CASE WHEN {ahead} THEN 1 END"
        return bool(self._database.query(sql, (zone, now.timestamp() + _AHEAD_S))) or not self._database.dates_are_right

    def may_be_lost(self, now: datetime, *, for_picking: bool) -> bool:
        """To damage in the last day, or for picking, within the longest interval that a lost spraying may have had."""
        if any(loss.what in losses.OF_RECORDS for loss in self._database.losses()):
            return True
        sql = f"SELECT 1 FROM intact_losses WHERE what IN {tuple(losses.OF_RECORDS)} AND at > ? LIMIT 1"
        return for_picking and bool(self._database.query(sql, (now.timestamp() - UNKNOWN_INTERVAL_DAYS * _DAY_S,)))

    def page(
        self,
        after: tuple[float, int],
        before: tuple[float, int],
        now: datetime,
        *,
        activities: Collection[Activity],
        zone: str | None,
        backwards: bool,
        limit: int,
    ) -> dict[tuple[float, int], Record]:
        """For the logbook, undone ones too. Each by its time and a negative number, in the order of their making."""
        order = "DESC" if backwards else "ASC"
        rows = self._database.query(
            f"SELECT at, id - {_IDS}, {_COLUMNS} FROM intact_records WHERE at BETWEEN ?1 AND ?3"
            f" AND (at, id - {_IDS}) > (?1, ?2) AND (at, id - {_IDS}) < (?3, ?4) AND (?5 IS NULL OR zone = ?5)"
            f" AND activity IN ({', '.join('?' * len(activities))}) ORDER BY at {order}, id {order} LIMIT ?",
            (*after, *before, zone, *activities, limit),
        )
        return {(at, number): _record(row, now) for at, number, *row in rows}

    def forget_old(self, now: float, keep_s: float) -> None:
        """Those that are surely that old, and those past `MOST_OF_A_KIND`, unless an answer may still need them."""
        zone = ""
        while zone := self._database.query("SELECT min(zone) FROM records WHERE zone > ?", (zone,))[0][0]:
            for activity in ACTIVITIES:
                while found := self._database.query(_NOT_NEEDED, (zone, activity, now, keep_s)):
                    with self._database.transaction() as connection:
                        connection.executemany("DELETE FROM records WHERE id = ?", found)

    def _changed(self, zone: str) -> None:
        for listener in self.on_change:
            listener(zone)


def _record(row: Sequence[Any], now: datetime) -> Record:
    key, zone, activity, at, product, note, interval_days, undone_after_s = row
    undone_at = None if undone_after_s is None else datetime.fromtimestamp(at + undone_after_s, now.tzinfo)
    return Record(key, zone, activity, datetime.fromtimestamp(at, now.tzinfo), product, note, interval_days, undone_at)
