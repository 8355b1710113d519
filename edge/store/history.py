"""Trusted readings, one a minute, written in batches. Safe to share between threads.

Recording never raises: what cannot be written waits in memory, the newest two days of it, and is still read from there.
Simulated values are kept apart from real ones and never mixed with them. See `runs` for what a clock step does.
"""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, Protocol

from edge.agronomy.series import Series
from edge.errors import StoreError
from edge.store import hours
from edge.store.database import Database
from edge.store.hours import Hours, Source
from edge.store.losses import HISTORY, Loss
from edge.store.nights import Nights
from edge.store.packing import Key, unpack
from edge.store.runs import BACK_FILLED, Run
from sensors.reading import Quantity, Reading

__all__ = ["History", "Past", "Source"]

FLUSH_EVERY_S = 600
_HELD_H = 48

_SOURCES = "SELECT zone, quantity, sensor, simulated FROM intact_history_sources"
_RUNS = f"""{hours.SELECT_RUNS} WHERE id IN (
    SELECT id FROM history_runs WHERE origin_min + last_min >= ? AND origin_min + first_min <= ?) ORDER BY id"""
# Each hour is looked up by its whole key. A range of hours would go through every sensor's rows.
_HOURS = """WITH RECURSIVE span (hour) AS (SELECT ?1 UNION ALL SELECT hour + 1 FROM span WHERE hour + 1 < ?2)
    SELECT run, span.hour, source, minutes FROM history_sources CROSS JOIN span CROSS JOIN history_hours AS stored
    WHERE (zone, quantity, sensor, simulated) = (?3, ?4, ?5, ?6) AND (run, stored.hour, source) = (?7, span.hour, id)"""

log = logging.getLogger(__name__)


class Past(Protocol):
    """What verdicts and alerts ask of a history."""

    nights: Nights

    def series(self, zone: str, quantity: Quantity, start: float, end: float) -> Series: ...

    def sensor_series(self, source: Source, start: float, end: float) -> Series: ...


class History:
    def __init__(
        self,
        database: Database,
        keep_days: int,
        *,
        wall: Callable[[], float] = time.time,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self._database, self._keep_days = database, keep_days
        self._wall, self._monotonic = wall, monotonic
        self._lock = threading.RLock()
        self._run: Run | None = None  # dated by the clock as it is now
        self._best_origin_min = 0  # the same, unless the clock has since lost its date
        self._unwritten: Hours = {}
        self._seen: dict[tuple[str, Quantity], tuple[Source, ...]] = {}
        self._scrubbed_to = hours.START
        self._flush_at = -math.inf
        self._failing = False
        self.nights = Nights(self.series)

    def add(self, readings: Iterable[Reading]) -> None:
        """Record the readings whose status is ok. Within a minute, the last call counts."""
        with self._lock:
            now = self._wall()
            if self._run is None:
                self._best_origin_min = round((now - self._monotonic()) / 60)
                minute = int(now // 60) - self._best_origin_min
                self._run = Run(None, self._best_origin_min, minute, minute)
            self._follow_clock(now)
            minute = int(now // 60) - self._run.origin_min
            self._run = self._run.including(minute)
            for reading in readings:
                source = Source(reading.zone, reading.quantity, reading.sensor, reading.simulated)
                if source not in (seen := self._seen.get(source[:2], ())):
                    self._seen[source[:2]] = (*seen, source)
                if reading.status == "ok" and reading.value is not None:
                    hours.put(self._unwritten, source, minute, reading.value)
            if is_due := self._monotonic() >= self._flush_at:
                self._write()
        if is_due and self._run.id is not None:
            self._scrub()

    def flush(self) -> None:
        self._write()
        if self._failing:
            with suppress(StoreError):
                with self._database.transaction(patient=True):  # waits for another program, with our lock released
                    pass
                self._write()

    def _write(self) -> None:
        with self._lock:
            self._follow_clock(self._wall())
            if self._run is None or (self._run.id is None and not self._unwritten):
                return
            self._flush_at = self._monotonic() + FLUSH_EVERY_S
            try:
                with self._database.transaction() as connection:
                    run = self._identified(self._run, connection)
                    hours.write(connection, run._replace(origin_min=self._best_origin_min), self._unwritten)
                    hours.prune(connection, self._keep_days)
            except StoreError as error:
                if not self._failing:
                    log.error("History is being held in memory, %d hours at most. %s", _HELD_H, error.message)
                oldest = self._run.last_min // 60 - _HELD_H
                self._unwritten = {key: minutes for key, minutes in self._unwritten.items() if key[0] >= oldest}
                self._failing = True
            else:
                if self._failing:
                    log.warning("History is being written again.")
                self._run, self._unwritten, self._failing = run, {}, False

    def back_fill(self, values: Mapping[Source, Iterable[tuple[float, float]]]) -> None:
        """Store (Unix time, value) pairs at once. Unlike recording, this raises `StoreError`."""
        filled: Hours = {}
        first, last = math.inf, -math.inf
        for source, points in values.items():
            for at, value in points:
                hours.put(filled, source, int(at // 60), value)
                first, last = min(first, at), max(last, at)
        if filled:
            with self._database.transaction(patient=True) as connection:
                hours.write(connection, Run(BACK_FILLED, 0, int(first // 60), int(last // 60)), filled)
            self.nights.forget()

    def series(self, zone: str, quantity: Quantity, start: float, end: float) -> Series:
        """The zone's sensors combined. Simulated ones count only where there has never been a real one."""
        stored = self._read(f"{_SOURCES} WHERE zone = ? AND quantity = ?", (zone, quantity))
        sources = sorted({*self._seen.get((zone, quantity), ()), *map(_source, stored)})
        real = [source for source in sources if not source.simulated]
        return Series.combined([self.sensor_series(source, start, end) for source in real or sources], start, end)

    def sources(self) -> list[Source]:
        """Every sensor and quantity ever recorded. Raises `StoreError` sooner than pass a failure off as no history."""
        stored = self._read(_SOURCES, strict=not self._unwritten)
        with self._lock:
            return sorted({*chain(*self._seen.values()), *map(_source, stored)})

    def recorded(self, start: float, end: float) -> list[tuple[float, float]]:
        """Stretches of time that hold every value in that window."""
        with self._lock:
            self._follow_clock(self._wall())
            own = self._run
        runs = self._runs(start, end, own, strict=not self._unwritten)
        return [(run.unix_s(run.first_min // 60), run.unix_s(run.last_min // 60 + 1)) for run in runs]

    def sensor_series(self, source: Source, start: float, end: float, *, strict: bool = False) -> Series:
        """What cannot be read is a gap. If `strict`, it waits for a damaged file to be mended, or else raises."""
        with self._lock:
            self._follow_clock(self._wall())
            own, held = self._run, []
            for hour in own.hours(start, end) if own and self._unwritten else ():
                if minutes := self._unwritten.get((hour, source)):
                    held.append((hour, list(minutes)))
        strict = strict and not held
        found: list[tuple[int, Sequence[int]]] = []
        for run in self._runs(start, end, own, strict):
            in_run = [*self._stored_hours(run, source, run.hours(start, end), strict), *(held if run is own else ())]
            found += [(run.unix_s(hour), minutes) for hour, minutes in in_run]
        return Series.of_columns(*hours.columns(found), start, end, simulated=source.simulated)

    def _stored_hours(self, run: Run, source: Source, span: range, strict: bool) -> Iterator[tuple[int, Sequence[int]]]:
        rows = self._read(_HOURS, (span.start, span.stop, *source, run.id), strict=strict) if span else []
        for *row_key, packed in rows:
            minutes, is_whole = unpack(key := tuple(row_key), source.quantity, packed)
            if not is_whole:
                self._database.report(key, _gap(run, key), partial(hours.mend, key=key, quantity=source.quantity))
            yield key[1], minutes

    def _runs(self, start: float, end: float, own: Run | None, strict: bool) -> list[Run]:
        """Oldest first. Another run that never learned the date could be from any time, so it is left out."""
        stored = map(Run._make, self._read(_RUNS, (start // 60, end // 60), strict=strict))
        return [run for run in stored if run.dated and not (own and run.id == own.id)] + ([own] if own else [])

    def _read(self, sql: str, parameters: Sequence[object] = (), *, strict: bool = False) -> list[Any]:
        try:
            return self._database.query(sql, parameters, patient=strict)
        except StoreError:
            if strict:
                raise
            return []

    def _scrub(self) -> None:
        with suppress(StoreError), self._database.transaction() as connection:
            self._scrubbed_to, damaged = hours.scrub(connection, self._scrubbed_to)
            runs = {run.id: run for run in hours.runs(connection)} if damaged else {}
            for key in damaged:
                self._database.report(key, _gap(runs[key[0]], key))

    def _follow_clock(self, now: float) -> None:
        origin_min = (now - self._monotonic()) / 60
        if self._run is None or abs(step_min := origin_min - self._run.origin_min) <= 1:
            return
        log.warning("The clock moved by %+.0f min. The history recorded on it moves too.", step_min)
        had_date = self._run._replace(origin_min=self._best_origin_min).dated
        self._run = self._run._replace(origin_min=round(origin_min))
        if self._run.dated or not had_date:
            self._best_origin_min = self._run.origin_min
        self._flush_at = -math.inf
        self.nights.forget()

    @staticmethod
    def _identified(run: Run, connection: sqlite3.Connection) -> Run:
        if run.id is not None:
            return run
        latest = next(iter(hours.runs(connection)), None)
        if latest is None or not latest.id:
            return run._replace(id=BACK_FILLED + 1)
        return (
            run._replace(id=latest.id, first_min=latest.first_min)
            if run.continues(latest)
            else run._replace(id=latest.id + 1)
        )


def _source(row: Sequence[Any]) -> Source:
    return Source(row[0], row[1], row[2], bool(row[3]))


def _gap(run: Run, key: Key) -> Loss:
    began = run.unix_s(key[1])
    return Loss(HISTORY, f"history_hours: the row {key} has changed, and is now a gap.", began, began + 3599)
