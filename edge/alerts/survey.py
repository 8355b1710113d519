"""Put the readings, and what history says of them, to every rule."""

import math
from collections.abc import Iterator, Sequence

from edge.alerts import rules
from edge.alerts.rules import Finding
from edge.config.schema import Config
from edge.store.history import History, Source
from sensors.reading import Reading

_USUAL_MAX_AGE_S = 300.0


class Survey:
    def __init__(self, config: Config, history: History) -> None:
        self._history = history
        self._zones = [(zone, zone.limits) for zone in config.zones]
        self._max_ages_s = {sensor.name: sensor.max_age_s for sensor in config.sensors}
        self._falls_c_per_h: dict[str, float] = {}
        self._spells_h: dict[str, float] = {}
        self._looked_back_at = -math.inf

    def findings(self, readings: Sequence[Reading], now: float) -> Iterator[Finding]:
        if not 0 <= now - self._looked_back_at < 60:  # history gains a value only once a minute
            self._look_back(readings, now)
        for zone, limits in self._zones:
            temperatures, humidities, soil = (
                [reading for reading in readings if (reading.zone, reading.quantity) == (zone.name, quantity)]
                for quantity in ("temperature_c", "humidity_pct", "soil_moisture_pct")
            )
            yield from rules.cold(temperatures, self._falls_c_per_h, limits)
            yield from rules.heat(temperatures, limits)
            yield from rules.humid(humidities, self._spells_h[zone.name], limits)
            yield from rules.dry_soil(soil, zone.soil, limits)
        for name in dict.fromkeys(reading.sensor for reading in readings):
            its_own = [reading for reading in readings if reading.sensor == name]
            yield from rules.sensor(its_own, self._max_ages_s.get(name, _USUAL_MAX_AGE_S))

    def _look_back(self, readings: Sequence[Reading], now: float) -> None:
        self._looked_back_at = now
        for reading in readings:
            if reading.quantity == "temperature_c":
                source = Source(reading.zone, reading.quantity, reading.sensor, reading.simulated)
                last_hour = self._history.sensor_series(source, now - 3600, now)
                self._falls_c_per_h[reading.sensor] = rules.fall_c_per_h(last_hour)
        for zone, limits in self._zones:
            humidity = self._history.series(zone.name, "humidity_pct", now - (limits.humid_alert_h + 48) * 3600, now)
            real = any(r.zone == zone.name and r.quantity == "humidity_pct" and not r.simulated for r in readings)
            self._spells_h[zone.name] = 0.0 if real and humidity.simulated else rules.humid_spell_h(humidity, limits)
