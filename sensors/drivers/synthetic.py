"""The `fixed` and `simulated` drivers. They never block or fail."""

from collections.abc import Callable
from datetime import datetime

from sensors.reading import OUTDOOR
from sensors.sample import Sample, shown
from sensors.settings import Fixed, Simulated
from sensors.simulation import greenhouse, outdoors


class SyntheticDriver:
    def __init__(self, settings: Fixed | Simulated, solar_time: Callable[[], datetime]) -> None:
        self._settings = settings
        self._solar_time = solar_time

    def read(self) -> Sample:
        settings = self._settings
        if isinstance(settings, Fixed):
            values = settings.values
        else:
            values = (outdoors if settings.zone == OUTDOOR else greenhouse)(self._solar_time(), settings.seed)
        return Sample(values, tuple(f"{settings.driver} -> {shown(*pair)}" for pair in values.items()))
