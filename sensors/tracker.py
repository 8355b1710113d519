"""All that is known about one sensor. Thread-safe; its lock is never held while a device is read."""

import logging
import threading
from collections.abc import Iterable

from sensors.reading import QUANTITIES, Quantity, Reading
from sensors.sample import Fault, Sample
from sensors.settings import Fixed, SensorSettings, Simulated
from sensors.trust import Channel

log = logging.getLogger(__name__)


class Tracker:
    def __init__(self, settings: SensorSettings, waiting: str = "has not answered yet") -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._channels: dict[Quantity, Channel] = {}
        self._fault = Fault("missing", "no_data", waiting)  # explains the quantities that have never arrived
        self._raw: tuple[str, ...] = (waiting,)
        self._failing = False

    @property
    def holding(self) -> bool:
        with self._lock:
            return any(channel.holding for channel in self._channels.values())

    def record(self, sample: Sample, now_s: float) -> None:
        at_s = None if sample.age_s is None else now_s - sample.age_s
        with self._lock:
            air_c = None
            # Temperature comes first, so that humidity is judged against one that has passed the checks.
            for quantity in (quantity for quantity in QUANTITIES if quantity in sample.values):
                if quantity not in self._channels:
                    self._channels[quantity] = Channel(self._blank(quantity), self._settings.max_age_s)
                self._channels[quantity].offer(sample.values[quantity], at_s, air_c)
                if quantity == "temperature_c":
                    air_c = self._channels[quantity].reading(now_s).value
            self._raw = sample.raw
            recovered, self._failing = self._failing, False
        if recovered:
            log.info("sensor %s answers again", self._settings.name)

    def fail(self, fault: Fault) -> None:
        with self._lock:
            for channel in self._channels.values():
                channel.offer(fault, None)
            self._fault, self._raw = fault, (fault.detail,)
            news, self._failing = not self._failing, True
        if news:
            log.info("sensor %s: %s", self._settings.name, fault.detail)

    def readings(self, expected: Iterable[Quantity], now_s: float) -> list[Reading]:
        with self._lock:
            known = {quantity: self._blank(quantity) for quantity in expected if quantity not in self._channels}
            known |= {quantity: channel.reading(now_s) for quantity, channel in self._channels.items()}
        return [known[quantity] for quantity in QUANTITIES if quantity in known]

    def raw(self) -> list[str]:
        return list(self._raw)

    def _blank(self, quantity: Quantity) -> Reading:
        settings = self._settings
        return Reading(
            sensor=settings.name,
            zone=settings.zone or "main",
            quantity=quantity,
            value=None,
            age_s=None,
            status=self._fault.status,
            simulated=isinstance(settings, Fixed | Simulated),
            soil_scale=getattr(settings, "soil_scale", None) if quantity == "soil_moisture_pct" else None,
            problem=self._fault.problem,
            detail=self._fault.detail,
        )
