"""Tonight's low for each card of the farm's view. History gains a value once a minute, so each is kept that long."""

import time
from collections.abc import Mapping, Sequence

from edge.agronomy.night_low import NightLow
from edge.agronomy.sun import sun_at
from edge.farm import Farm
from sensors import clock
from sensors.reading import Reading

_KEEP_S = 60
_FIRST_LOOKS = 10  # zones whose past nights are read for one view, so that a large farm's first is not held up


class NightLows:
    """Safe to share between threads: at worst, two of them work out the same thing."""

    def __init__(self, farm: Farm) -> None:
        self._farm = farm
        self._kept: dict[str, tuple[float, NightLow | None]] = {}  # each with its monotonic time

    def of(self, zones: Mapping[str, Sequence[Reading]]) -> dict[str, NightLow | None]:
        nights, site, tick = self._farm.history.nights, self._farm.config.site, time.monotonic()
        sun = sun_at(self._farm.now(), site)
        if not clock.is_set(sun.now.timestamp()):
            return {}
        wanted = [zone for zone in zones if nights.knows(zone)]
        wanted += [zone for zone in zones if zone not in wanted][:_FIRST_LOOKS]
        for zone in wanted:
            if zone not in self._kept or tick - self._kept[zone][0] > _KEEP_S:
                self._kept[zone] = tick, nights.low(zone, zones[zone], sun, site)
        return {zone: self._kept[zone][1] for zone in wanted}
