"""How history keeps its order when the clock cannot be trusted. Pure.

A run is a stretch of recording on one monotonic clock. Its minutes are counted from an origin, and only the origin
has a date. Setting the clock moves the origin, so it re-dates the whole run at once and overwrites nothing.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sensors import clock

DAY_MIN = 24 * 60
BACK_FILLED = 0  # the id of the run that holds values given with their dates; its origin is the Unix epoch


class Run(NamedTuple):
    id: int | None  # None until it is stored
    origin_min: int
    first_min: int
    last_min: int

    @property
    def dated(self) -> bool:
        return self.id == BACK_FILLED or clock.is_set((self.origin_min + self.last_min) * 60)

    def continues(self, earlier: "Run") -> bool:
        """True after a restart of the program, though not of the board."""
        return self.origin_min == earlier.origin_min and self.first_min >= earlier.last_min

    def unix_s(self, hour: int) -> int:
        return self.origin_min * 60 + hour * 3600

    def hours(self, start: float, end: float) -> range:
        """Those of its own that lie between two Unix times."""
        first, last = (int((at - self.origin_min * 60) // 3600) for at in (start, end))
        return range(max(first, self.first_min // 60), min(last, self.last_min // 60) + 1)

    def including(self, minute: int) -> "Run":
        return self._replace(first_min=min(self.first_min, minute), last_min=max(self.last_min, minute))


def expired(newest_first: Iterable[Run], keep_days: int) -> Iterator[tuple[Run, int]]:
    """Each run that has minutes past their time, with the first minute to keep.

    Age is counted back through the runs. The pause between two is only the clock's word, so it counts for nothing.
    """
    left_min = keep_days * DAY_MIN
    for run in newest_first:
        if left_min < run.last_min - run.first_min:
            yield run, run.last_min - left_min
        left_min -= run.last_min - run.first_min
