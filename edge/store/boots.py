"""Dates and ages that survive a wrong clock, for each table that has the columns `at` and `boot`.

Within one boot only the uptime can be trusted. So a row belongs to the boot that wrote it, and setting the clock moves
all of that boot's rows by the same step. History does the same by its `runs`, which came first.
"""

import math
import sqlite3
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edge.store import tables
from sensors import clock

STEP_S = 60.0  # a smaller change of the clock moves nothing
DATED = 0  # as a new row's boot: its time came from another clock, and never moves. It is stored as minus the boot
_SLACK_S = 3600.0  # a board with no clock battery starts from the time that it last saved, up to this long before


@cache
def boot_id() -> str:
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return str(uuid.uuid4())  # then every start counts as a new boot


@dataclass(frozen=True)
class Moment:
    boot: str = field(default_factory=boot_id)
    uptime_s: float = field(default_factory=time.monotonic)
    unix_s: float = field(default_factory=time.time)

    @property
    def origin_s(self) -> float:
        """When the boot began, by the clock as it then was."""
        return self.unix_s - self.uptime_s

    def ago_s(self) -> float:
        """Negative when the board has rebooted into the past."""
        now = Moment()
        return now.uptime_s - self.uptime_s if now.boot == self.boot else now.unix_s - self.unix_s


class Boot(NamedTuple):
    """A row of the table `boots`."""

    id: int
    origin_s: float
    believed_s: float | None
    first_s: float
    last_s: float


def install(connection: sqlite3.Connection, now: Moment) -> None:
    """For this connection only: new rows get their boot."""
    for table in tables.having(connection, "at", "boot"):
        connection.execute(
            f"CREATE TEMP TRIGGER boot_{table} AFTER INSERT ON {table} "
            f"BEGIN UPDATE {table} SET boot = iif(new.boot = {DATED}, -1, 1) * {_number(now)} "
            "WHERE rowid = new.rowid; END"
        )


def are_misdated(connection: sqlite3.Connection, now: Moment) -> bool:
    return any(_moves(_stored(connection), now))


def follow_clock(connection: sqlite3.Connection, now: Moment) -> list[Boot]:
    """In a transaction: re-date what needs it, and note how long this boot has lasted. Returns all, newest first."""
    for boot, origin_s in _moves(_stored(connection), now):
        for table in tables.having(connection, "at", "boot"):
            connection.execute(f"UPDATE {table} SET at = at + ? WHERE boot = ?", (origin_s - boot.origin_s, boot.id))
        connection.execute("UPDATE boots SET origin_s = ? WHERE id = ?", (origin_s, boot.id))
    believed_s = now.origin_s if clock.is_set(now.unix_s) else None
    connection.execute(
        "INSERT INTO boots (id, origin_s, believed_s, first_s, last_s) VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) "
        "DO UPDATE SET believed_s = coalesce(excluded.believed_s, believed_s), last_s = excluded.last_s",
        (_number(now), now.origin_s, believed_s, now.uptime_s, now.uptime_s),
    )
    return _stored(connection)


class Ages:
    """How old a row is at the least. The time between two boots is only the clock's word, so it counts for nothing."""

    def __init__(self, newest_first: Sequence[Boot], now: Moment) -> None:
        self._now_s, self._all_s = now.unix_s, 0.0
        self._as_if_now_s: dict[int | None, float] = {}  # what each boot's clock would read, had the board never rested
        self._since_s: dict[int | None, float] = {}
        for boot in newest_first:
            self._since_s[-boot.id] = self._all_s
            self._as_if_now_s[boot.id] = boot.origin_s + boot.last_s + self._all_s
            self._all_s += boot.last_s - boot.first_s

    def sure_age_s(self, boot: int | None, at: float) -> float:
        """A row from the first release has no boot, and is older than all of them."""
        lived_s = self._as_if_now_s[boot] - at if boot in self._as_if_now_s else self._since_s.get(boot, self._all_s)
        return min(lived_s, self._now_s - at) if clock.is_set(self._now_s) else lived_s


def _moves(newest_first: Sequence[Boot], now: Moment) -> Iterator[tuple[Boot, float]]:
    """Each boot that is misdated, with the origin that it should have.

    An earlier boot whose dates cannot be right is put as late as it can have been, so that no watering or spraying
    seems longer ago than it is. What it believed is kept, so this is undone if the present clock was the wrong one.
    """
    earlier = [boot for boot in newest_first if boot.id != _number(now)]
    credible = _credible_origins(earlier, now.unix_s)
    is_behind = _is_behind(earlier, now.unix_s)
    next_origin_s = now.origin_s
    for boot in newest_first:
        if boot.id == _number(now):
            origin_s = now.origin_s
        else:
            origin_s = boot.origin_s if is_behind else credible.get(boot.id, next_origin_s - boot.last_s)
        if abs(origin_s - boot.origin_s) > STEP_S:
            yield boot, origin_s
        next_origin_s = origin_s


def _is_behind(newest_first: Sequence[Boot], now_s: float) -> bool:
    """Against the last two boots, and most of the board's life, it is the present clock that is wrong."""
    to_come = [_is_to_come(boot, now_s) for boot in newest_first]
    lead_s = sum((boot.last_s - boot.first_s) * (1 if _is_to_come(boot, now_s) else -1) for boot in newest_first)
    return not clock.is_set(now_s) or (to_come[:2] == [True, True] and lead_s >= 0)


def _credible_origins(newest_first: Sequence[Boot], now_s: float) -> dict[int, float]:
    """Of the boots that had a date, which has come, and is not before that of an earlier one."""
    origins: dict[int, float] = {}
    latest_s = -math.inf
    for boot in reversed(newest_first):
        if boot.believed_s is not None and boot.believed_s >= latest_s - _SLACK_S and not _is_to_come(boot, now_s):
            origins[boot.id], latest_s = boot.believed_s, max(latest_s, boot.believed_s + boot.last_s)
    return origins


def _is_to_come(boot: Boot, now_s: float) -> bool:
    return boot.believed_s is not None and boot.believed_s + boot.last_s > now_s + _SLACK_S


def _stored(connection: sqlite3.Connection) -> list[Boot]:
    query = f"SELECT {', '.join(Boot._fields)} FROM intact_boots ORDER BY position DESC"
    return [Boot(*row) for row in connection.execute(query)]


def _number(moment: Moment) -> int:
    return int(moment.boot.replace("-", "")[:15], 16)
