"""The history tables: one row for each sensor, quantity and hour, holding its sixty minutes."""

import sqlite3
import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from edge.store.runs import Run, expired
from sensors.reading import Quantity

_PACKED = struct.Struct("<60i")
_UNKNOWN = -(2**31)
_SCALE = 100


class Source(NamedTuple):
    zone: str
    quantity: Quantity
    sensor: str
    simulated: bool = False


Hours = dict[tuple[int, Source], list[int]]  # keyed by the hour of a run
unpack = _PACKED.unpack


def put(hours: Hours, source: Source, minute: int, value: float) -> None:
    if abs(value) * _SCALE < 2**31 - 1:  # false for NaN too
        key = (minute // 60, source)
        if key not in hours:
            hours[key] = [_UNKNOWN] * 60
        hours[key][minute % 60] = round(value * _SCALE)


def columns(hours: Iterable[tuple[int, Sequence[int]]]) -> tuple[list[int], list[float]]:
    """Times and values from (Unix time, minutes) pairs. Where two hold the same minute, the later pair wins."""
    times: list[int] = []
    stored: list[int] = []
    ascending = True
    for began, minutes in hours:
        count = len(times)
        moments = range(began, began + 3600, 60)
        if _UNKNOWN in minutes:
            times += [at for at, value in zip(moments, minutes, strict=True) if value != _UNKNOWN]
            stored += [value for value in minutes if value != _UNKNOWN]
        else:
            times += moments
            stored += minutes
        if 0 < count < len(times) and times[count] <= times[count - 1]:
            ascending = False
    if not ascending:
        latest = dict(zip(times, stored, strict=True))
        times = sorted(latest)
        stored = [latest[at] for at in times]
    return times, [value / _SCALE for value in stored]


def runs(connection: sqlite3.Connection) -> list[Run]:
    """Newest first."""
    return [Run(*row) for row in connection.execute("SELECT * FROM history_runs ORDER BY id DESC")]


def write(connection: sqlite3.Connection, run: Run, hours: Hours) -> None:
    """Add to what the run already holds."""
    connection.execute(
        "INSERT INTO history_runs VALUES (?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET origin_min = excluded.origin_min, "
        "first_min = min(first_min, excluded.first_min), last_min = max(last_min, excluded.last_min)",
        run,
    )
    ids = {source: _source_id(connection, source) for source in dict.fromkeys(source for _, source in hours)}
    for hour, source_id, minutes in sorted((hour, ids[source], minutes) for (hour, source), minutes in hours.items()):
        key = (run.id, hour, source_id)
        if _UNKNOWN in minutes:
            found = connection.execute("SELECT minutes FROM history_hours WHERE (run, hour, source) = (?, ?, ?)", key)
            for (packed,) in found.fetchall():
                minutes = [old if new == _UNKNOWN else new for old, new in zip(unpack(packed), minutes, strict=True)]
        connection.execute("REPLACE INTO history_hours VALUES (?, ?, ?, ?)", (*key, _PACKED.pack(*minutes)))


def prune(connection: sqlite3.Connection, keep_days: int) -> None:
    for run, keep_from_min in expired(runs(connection), keep_days):
        if keep_from_min > run.last_min:
            connection.execute("DELETE FROM history_hours WHERE run = ?", (run.id,))
            connection.execute("DELETE FROM history_runs WHERE id = ?", (run.id,))
        elif (hour := keep_from_min // 60) > run.first_min // 60:
            connection.execute("DELETE FROM history_hours WHERE run = ? AND hour < ?", (run.id, hour))
            connection.execute("UPDATE history_runs SET first_min = ? WHERE id = ?", (hour * 60, run.id))


def _source_id(connection: sqlite3.Connection, source: Source) -> int:
    connection.execute("INSERT OR IGNORE INTO history_sources VALUES (NULL, ?, ?, ?, ?)", source)
    query = "SELECT id FROM history_sources WHERE (zone, quantity, sensor, simulated) = (?, ?, ?, ?)"
    return int(connection.execute(query, source).fetchone()[0])
