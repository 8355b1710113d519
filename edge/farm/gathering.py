"""Step 2: gather what the pure rules need, which is the time, the readings, the history, the records and the alerts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from edge.agronomy.air import pressure_kpa
from edge.agronomy.crops import Crop
from edge.agronomy.elapsed import after, hours_between
from edge.agronomy.records import Activity
from edge.agronomy.series import Series
from edge.agronomy.situation import LOOK_BACK_H, Situation
from edge.agronomy.standing import Standing
from edge.agronomy.sun import Sun, sun_at
from edge.agronomy.thresholds import Thresholds
from edge.agronomy.verdicts import DECISIONS
from edge.config.places import Site, Zone
from edge.errors import StoreError
from edge.question import Understanding
from edge.store.history import Past
from edge.store.records import Records
from sensors import clock
from sensors.reading import OUTDOOR, Quantity, Reading


class Gatherer:
    def __init__(
        self,
        site: Site | None,
        readings: Callable[[], list[Reading]],
        history: Past,
        records: Records,
        now: Callable[[], datetime],
        open_alerts: Callable[[Sequence[Reading]], list[Standing]],
        is_a_date: Callable[[float], bool] = clock.is_set,
    ) -> None:
        self._site, self._readings, self._history, self._records = site, readings, history, records
        self._now, self._open_alerts, self._is_a_date = now, open_alerts, is_a_date
        self._grown: dict[str, tuple[Crop | None, Thresholds]] = {}  # by zone, since they are slow to look up

    def now(self) -> datetime:
        return self._now()

    def gather(self, zones: Sequence[Zone], understood: Understanding | None = None) -> list[Situation]:
        """All at one moment. With no question, all that the verdicts need."""
        readings = self._readings()
        alerts = self._open_alerts(readings)
        sun = sun_at(self._now(), self._site)
        decides = not understood or understood.topic in DECISIONS or understood.report in ("status", "tasks")
        situations = [self._situation(zone, sun, readings, alerts, decides=decides) for zone in zones]
        if not understood or not understood.past_quantities:
            return situations
        start, end = understood.window(sun)
        wanted = understood.past_quantities if hours_between(start, end) > 0 else []
        return [
            replace(each, past={name: self.series(each.zone, name, start, end) for name in wanted})
            for each in situations
        ]

    def series(self, zone: str, quantity: Quantity, start: datetime, end: datetime) -> Series:
        """A simulated past never stands in for a real sensor's."""
        series = self._history.series(zone, quantity, start.timestamp(), end.timestamp())
        if series.simulated and not any(each.simulated and each.zone == zone for each in self._readings()):
            return Series((), series.start, series.end)
        return series

    def _situation(
        self, zone: Zone, sun: Sun, readings: Sequence[Reading], alerts: Sequence[Standing], *, decides: bool
    ) -> Situation:
        now, clock_is_set = sun.now, self._is_a_date(sun.now.timestamp())

        if zone.name not in self._grown:
            self._grown[zone.name] = zone.crop_info, zone.limits
        crop, limits = self._grown[zone.name]

        def recent(quantity: Quantity) -> Series:
            return (
                self.series(zone.name, quantity, after(now, hours=-LOOK_BACK_H), now) if decides else Series((), 0, 0)
            )

        return Situation(
            zone=zone.name,
            structure=zone.structure,
            crop=crop,
            soil=zone.soil,
            limits=limits,
            sun=sun,
            clock_is_set=clock_is_set,
            readings=tuple(each for each in readings if each.zone in (zone.name, OUTDOOR)),
            temperatures=recent("temperature_c"),
            humidities=recent("humidity_pct"),
            watered_at=self._latest(zone, "watering", now),
            sprayed_at=self._latest(zone, "spraying", now),
            pressure_kpa=pressure_kpa(self._site.elevation_m if self._site else 0),
            alerts=tuple(alert for alert in alerts if zone.name in alert.zones),
            night_low=self._history.nights.low(zone.name, readings, sun, self._site)
            if decides and clock_is_set
            else None,
        )

    def _latest(self, zone: Zone, activity: Activity, now: datetime) -> datetime | None:
        with suppress(StoreError):
            return self._records.latest(zone.name, activity, now)
        return None
