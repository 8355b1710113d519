"""Run every configured sensor and offer the latest checked readings.

Each polled sensor has its own daemon thread, so one that hangs holds up nothing else. No method waits on a device,
except `wait_for_first`. Ages come from the monotonic clock; the wall clock only dates MQTT timestamps on arrival.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import datetime

from sensors.drivers.mqtt import Arrival, MqttDriver
from sensors.drivers.synthetic import SyntheticDriver
from sensors.reading import DEFAULT_ZONE, Reading
from sensors.sample import Driver, Fault, SensorError
from sensors.settings import (
    Fixed,
    I2c,
    Kernel,
    Mqtt,
    OneWire,
    PolledSettings,
    SensorSettings,
    Simulated,
    with_calibration,
)
from sensors.tracker import Tracker

log = logging.getLogger(__name__)

_SECOND_OPINION_S = 2.5  # just past the two seconds for which kernel drivers cache a value
_NOT_IN_ITS_MESSAGES = "its messages have not held every expected value. See what was skipped: agri-edge sensors --raw"


def _local_now() -> datetime:
    return datetime.now().astimezone()


class Hub:
    def __init__(
        self,
        settings: Sequence[SensorSettings],
        *,
        solar_time: Callable[[], datetime] = _local_now,
        monotonic: Callable[[], float] = time.monotonic,
        wall_time: Callable[[], float] = time.time,
    ) -> None:
        self._stopping = threading.Event()
        self._sensors: list[_Synthetic | _Listener | _Poller] = []
        for each in settings:
            if isinstance(each, Fixed | Simulated):
                self._sensors.append(_Synthetic(each, solar_time))
            elif isinstance(each, Mqtt):
                self._sensors.append(_Listener(each, monotonic, wall_time))
            else:
                self._sensors.append(_Poller(each, monotonic, self._stopping))
        self._pollers = [sensor for sensor in self._sensors if isinstance(sensor, _Poller)]
        self._listeners = [sensor for sensor in self._sensors if isinstance(sensor, _Listener)]
        self._placed = [(sensor.settings.zone or DEFAULT_ZONE, sensor) for sensor in self._sensors]
        self._of_topic: dict[str, list[_Listener]] = {}  # "#" has all those whose topic holds a wildcard
        for listener in self._listeners:
            topic = listener.settings.topic
            self._of_topic.setdefault("#" if {"+", "#"} & {*topic} else topic, []).append(listener)

    def start(self) -> None:
        for poller in self._pollers:
            poller.thread.start()

    def stop(self) -> None:
        """Returns at once. A read in progress ends by itself, and no other starts."""
        self._stopping.set()

    def wait_for_first(self, timeout_s: float = 3.0) -> bool:
        """Wait until every polled sensor has been tried once. False if one is still at it."""
        deadline = time.monotonic() + timeout_s
        return all(poller.tried.wait(max(0.0, deadline - time.monotonic())) for poller in self._pollers)

    def readings(self, zones: Collection[str] | None = None) -> list[Reading]:
        """Of every zone, or of those named."""
        wanted = (each for zone, each in self._placed if zones is None or zone in zones)
        return [reading for sensor in wanted for reading in sensor.readings()]

    def raw(self) -> dict[str, list[str]]:
        return {sensor.settings.name: sensor.raw() for sensor in self._sensors}

    def recalibrate(self, settings: Sequence[SensorSettings]) -> list[str]:
        """Take each sensor's new `scale` and `offset`, at once and without touching its device.

        Returns the names of sensors that are new, gone, or changed in any other way. Those stay as they were.
        """
        wanted = {each.name: each for each in settings}
        left = []
        for sensor in self._sensors:
            new = wanted.pop(sensor.settings.name, None)
            if new is not None and with_calibration(sensor.settings, new) == new:
                sensor.recalibrate(new)
            else:
                left.append(sensor.settings.name)
        return [*left, *wanted]

    def alive(self) -> bool:
        """False once a sampling thread has ended. A hung or absent sensor does not end its thread."""
        return all(poller.thread.is_alive() for poller in self._pollers if poller.thread.ident)

    def topics(self) -> list[str]:
        return list(dict.fromkeys(listener.settings.topic for listener in self._listeners))

    def deliver(self, topic: str, payload: bytes, retained: bool, waited_s: float = 0.0) -> None:
        """`waited_s` is how long the message may have been queued on its way here."""
        for listener in (*self._of_topic.get(topic, ()), *self._of_topic.get("#", ())):
            listener.deliver(topic, payload, retained, waited_s)


class _Synthetic:
    """Worked out afresh when asked. With no past, it is never stale, stuck or spiking."""

    def __init__(self, settings: Fixed | Simulated, solar_time: Callable[[], datetime]) -> None:
        self.settings = settings
        self._driver = SyntheticDriver(settings, solar_time)

    def readings(self) -> list[Reading]:
        return self._read().readings((), 0.0)

    def raw(self) -> list[str]:
        return self._read().raw()

    def recalibrate(self, new: SensorSettings) -> None:
        self.settings = with_calibration(self.settings, new)

    def _read(self) -> Tracker:
        tracker = Tracker(self.settings)
        tracker.record(self._driver.read(), 0.0)
        return tracker


class _Listener:
    def __init__(self, settings: Mqtt, monotonic: Callable[[], float], wall_time: Callable[[], float]) -> None:
        self.settings = settings
        self._monotonic, self._wall_time = monotonic, wall_time
        self._driver = MqttDriver(settings)
        wanted = "message that fits match" if settings.match else "message"
        self._tracker = Tracker(settings, f"no {wanted} on {settings.topic} yet. Only the running daemon listens")
        self.raw, self.recalibrate = self._tracker.raw, self._tracker.recalibrate

    def deliver(self, topic: str, payload: bytes, retained: bool, waited_s: float) -> None:
        arrival = Arrival(retained, self._monotonic(), self._wall_time(), waited_s)
        try:
            for sample in self._driver.decode(topic, payload, arrival):
                self._tracker.record(sample, arrival.now_s)
                self._tracker.explain_absence(_NOT_IN_ITS_MESSAGES)
        except Exception as error:
            self._tracker.fail(_fault(error), error.raw if isinstance(error, SensorError) else ())

    def readings(self) -> list[Reading]:
        readings = self._tracker.readings(self._driver.quantities, self._monotonic())
        battery, advice = self._driver.battery, self._driver.advice()
        low = battery.low if battery else None
        if low is None and not advice:
            return readings
        return [replace(each, battery_low=low, detail=each.detail or advice) for each in readings]


class _Poller:
    def __init__(self, settings: PolledSettings, monotonic: Callable[[], float], stopping: threading.Event) -> None:
        self.settings = settings
        self.tried = threading.Event()
        self.thread = threading.Thread(target=self._run, name=f"sensor {settings.name}", daemon=True)
        self._monotonic, self._stopping = monotonic, stopping
        self._driver = _driver(settings)
        self._tracker = Tracker(settings)
        self.raw, self.recalibrate = self._tracker.raw, self._tracker.recalibrate

    def readings(self) -> list[Reading]:
        return self._tracker.readings(self._driver.quantities, self._monotonic())

    def _run(self) -> None:
        while not self._stopping.is_set():
            wait_s = self.settings.period_s
            try:
                self._tracker.record(self._driver.read(), self._monotonic())
                if self._tracker.holding:
                    wait_s = min(wait_s, _SECOND_OPINION_S)
            except Exception as error:
                self._tracker.fail(_fault(error))
            self.tried.set()
            self._stopping.wait(wait_s)


def _driver(settings: PolledSettings) -> Driver:
    """Each is imported only if it is used, to spare the daemon's memory."""
    if isinstance(settings, Kernel):
        from sensors.drivers.kernel import KernelDriver

        return KernelDriver(settings)
    if isinstance(settings, OneWire):
        from sensors.drivers.w1 import OneWireDriver

        return OneWireDriver(settings)
    if isinstance(settings, I2c):
        from sensors.drivers.i2c import I2cDriver

        return I2cDriver(settings)
    from sensors.drivers.modbus import ModbusDriver

    return ModbusDriver(settings)


def _fault(error: Exception) -> Fault:
    if isinstance(error, SensorError):
        return error.fault
    log.error("a sensor driver failed", exc_info=error)
    return Fault("missing", "driver_error", f"the driver failed with {error!r}. Please report this")
