"""A made-up solar greenhouse in Shandong, for demos and tests. Pure, and continuous in time.

`at` is read as local solar time in the northern hemisphere. The curves are drawn to look plausible; they are not
fitted to measurements.
"""

import hashlib
import math
from datetime import datetime

from sensors.reading import Quantity


def greenhouse(at: datetime, seed: int = 0) -> dict[Quantity, float]:
    day, summer, sun, warmth = _weather(at, seed)
    night_c = 12.0 + 9.5 * summer + 1.5 * _noise(seed, "spell", day / 4) + (sun - 0.7)
    # Vents and shade cap the summer rise; in winter the back wall gives its heat back through the night.
    rise_c = (4.0 + (12.0 - 6.5 * summer) * sun) * warmth
    hours_to_dawn = (6.5 - day % 1 * 24) % 24
    stored_c = (3.5 - 1.5 * summer) * min(hours_to_dawn / 15, (24 - hours_to_dawn) / 9) * (1 - warmth)
    night_pct = 95.5 - 8.0 * summer + 1.5 * _noise(seed, "damp", day / 3)
    drying_pct = (14.0 + (24.0 - 8.0 * summer) * sun) * warmth
    return _air(night_c + rise_c + stored_c, night_pct - drying_pct - 0.7 * stored_c, day, seed)


def outdoors(at: datetime, seed: int = 0) -> dict[Quantity, float]:
    """The air outside that greenhouse, under the same sky."""
    day, summer, sun, warmth = _weather(at, seed)
    night_c = -5.0 + 28.0 * summer + 3.0 * _noise(seed, "spell", day / 4)
    return _air(night_c + (3 + 7 * sun) * warmth, 72 + 16 * summer - (10 + 25 * sun) * warmth, day + 0.5, seed)


def _weather(at: datetime, seed: int) -> tuple[float, float, float, float]:
    """The time in days, then season, sunshine and the day's warmth, each from 0 to 1."""
    hour = at.hour + at.minute / 60 + at.second / 3600
    day = at.toordinal() + hour / 24
    summer = (1 - math.cos(2 * math.pi * (day - datetime(2001, 1, 15).toordinal()) / 365.2425)) / 2  # noqa: DTZ001
    sun = min(1.0, max(0.0, 0.75 + 0.9 * _noise(seed, "sun", day - 0.5)))
    start, length = 7.5 - 2.0 * summer, 11.0 + 4.5 * summer
    warmth = math.sin(math.pi * (hour - start) / length) ** 1.5 if start < hour < start + length else 0.0
    return day, summer, sun, warmth


def _air(temperature_c: float, humidity_pct: float, day: float, seed: int) -> dict[Quantity, float]:
    return {
        "temperature_c": round(temperature_c + 0.2 * _noise(seed, "temperature", day * 96), 1),
        "humidity_pct": round(humidity_pct + 0.7 * _noise(seed, "humidity", day * 96), 1),
    }


def _noise(seed: int, stream: str, position: float) -> float:
    """A smooth curve within -1 to 1, through an independent value at each whole position."""
    index, part = divmod(position, 1)
    left, right = (
        int.from_bytes(hashlib.blake2b(f"{seed} {stream} {knot}".encode(), digest_size=2).digest(), "big") / 32768 - 1
        for knot in (index, index + 1)
    )
    return left + (right - left) * part * part * (3 - 2 * part)
