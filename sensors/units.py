"""Turn a number as a device writes it into our unit for its quantity. Pure."""

import math
import re
import unicodedata

from sensors.reading import Quantity

_TEMPERATURE = {"C": (1.0, 0.0), "F": (5 / 9, -160 / 9), "K": (1.0, -273.15)}
_PERCENT = {"%": (1.0, 0.0), "fraction": (100.0, 0.0)}
# Factor and offset for each unit. The first is ours.
CONVERSIONS: dict[Quantity, dict[str, tuple[float, float]]] = {
    "temperature_c": _TEMPERATURE,
    "humidity_pct": _PERCENT,
    "soil_moisture_pct": _PERCENT,
    "soil_temperature_c": _TEMPERATURE,
    "co2_ppm": {"ppm": (1, 0)},
    "illuminance_lx": {"lx": (1, 0), "klx": (1000, 0)},
    "ec_us_cm": {"uS/cm": (1, 0), "mS/cm": (1000, 0), "dS/m": (1000, 0)},
    "ph": {"pH": (1, 0)},
    "pressure_hpa": {"hPa": (1, 0), "kPa": (10, 0), "Pa": (0.01, 0), "mmHg": (1.333224, 0), "inHg": (33.86389, 0)},
}
_NUMBER = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*(.*)", re.DOTALL)


def conversion(quantity: Quantity, unit: str) -> tuple[float, float] | None:
    """Look a unit up however it is typed: ℃, °c and C are one."""
    plain = unicodedata.normalize("NFKC", unit).replace("°", "").replace("μ", "u").strip().lower()
    return next((pair for name, pair in CONVERSIONS[quantity].items() if name.lower() == plain), None)


def convert(quantity: Quantity, value: object, unit: str | None = None) -> float | None:
    """None unless `value` is a finite number, or text holding one. A unit within the text wins over `unit`."""
    if not (found := _NUMBER.fullmatch(str(value).strip())):
        return None
    unit = found[2] or unit
    if (pair := conversion(quantity, unit) if unit else (1, 0)) is None:
        return None
    number = float(found[1]) * pair[0] + pair[1]
    return number if math.isfinite(number) else None
