"""Recognise the fields of well-known MQTT payloads. Pure. A name that is not listed here is never guessed at."""

import re
from dataclasses import dataclass
from typing import Any

from sensors.reading import Quantity
from sensors.sample import SensorError
from sensors.units import conversion


@dataclass(frozen=True)
class Field:
    quantity: Quantity
    path: str
    value: object


# Where one object has several names for a quantity, the first listed wins.
_NAMES: dict[Quantity, tuple[str, ...]] = {
    "temperature_c": ("temperature_C", "tC", "TempC_SHT", "temperature", "Temperature", "temperature_F", "tF"),
    "humidity_pct": ("humidity", "Humidity", "rh", "Hum_SHT"),
    "soil_moisture_pct": ("soil_moisture", "moisture", "water_SOIL"),
    "soil_temperature_c": ("soil_temperature", "temp_SOIL"),
    "co2_ppm": ("co2", "CarbonDioxide"),
    "illuminance_lx": ("illuminance_lux", "illuminance", "Illuminance", "light_lux"),
    "ec_us_cm": ("conduct_SOIL",),
    "ph": ("ph", "pH"),
    "pressure_hpa": ("pressure_hPa", "pressure", "Pressure"),
}
_STATED_UNITS = {"temperature_C": "C", "tC": "C", "TempC_SHT": "C", "temperature_F": "F", "tF": "F"}
_TASMOTA_UNITS = {"Temperature": "TempUnit", "Pressure": "PressureUnit"}
# For a bare number, which has only its topic to say what it is. The first that fits wins.
_TOPIC_WORDS: dict[Quantity, str] = {
    "soil_temperature_c": r"soil .*\btemp(erature)?",
    "soil_moisture_pct": r"moisture|soil .*\bhumidity",
    "temperature_c": r"temp(erature)?",
    "humidity_pct": r"humidity",
    "co2_ppm": r"co2",
    "illuminance_lx": r"illuminance|lux",
    "ph": r"ph",
    "pressure_hpa": r"pressure",
}
_NOT_THE_CROP = (
    r"internal|cpu|chip|esp32|device|board|battery|dew|dewpoint|absolute|water|tank|target|setpoint|offset"
    r"|calibration|min|max|voltage|raw|vapou?r"
)


def recognise(topic: str, document: object) -> list[Field]:
    if not isinstance(document, dict):
        quantity = named_by_topic(topic)
        return [Field(quantity, ".", document)] if quantity and not isinstance(document, list) else []
    if "uplink_message" in document:
        return _lorawan(document["uplink_message"], "uplink_message.", "decoded_payload", "payload formatter")
    if "deviceInfo" in document and "fPort" in document:
        return _lorawan(document, "", "object", "codec")
    if "method" in document and isinstance(params := document.get("params"), dict):
        # Other Shelly components, such as a relay, report their own inner temperature.
        return _parts("params.", {key: part for key, part in params.items() if re.match("temperature:|humidity:", key)})
    # Tasmota names each chip, and reports its own processor as one of them.
    chips = {key: part for key, part in document.items() if not key.startswith("ESP32")} if "Time" in document else {}
    return _parts("", chips) or _flat("", document)


def named_by_topic(topic: str) -> Quantity | None:
    words = _words(topic)
    if re.search(rf"\b({_NOT_THE_CROP})\b", words):
        return None
    return next((quantity for quantity, word in _TOPIC_WORDS.items() if re.search(rf"\b({word})\b", words)), None)


def stated_unit(topic: str, document: object, field: Field) -> str | None:
    """The unit that the message itself gives for a field, which outranks the config."""
    if not isinstance(document, dict):
        return "F" if re.search(r"\btemp\w* (f|fahrenheit)\b", _words(topic)) else None
    name = field.path.rpartition(".")[2]
    if name in _TASMOTA_UNITS and _TASMOTA_UNITS[name] in document:
        return str(document[_TASMOTA_UNITS[name]])
    loose = str(document.get("unit"))  # may belong to any field, so it counts only where it fits
    return _STATED_UNITS.get(name) or (loose if conversion(field.quantity, loose) else None)


def _words(topic: str) -> str:
    return re.sub("[^a-z0-9]+", " ", topic.removesuffix("/state").rpartition("/")[2].lower())


def _lorawan(uplink: object, prefix: str, key: str, decoder: str) -> list[Field]:
    if isinstance(uplink, dict) and isinstance(uplink.get(key), dict):
        return _flat(f"{prefix}{key}.", uplink[key])
    raise SensorError("no_codec", f"the uplink has no {prefix}{key}. Install the device's {decoder} on its server")


def _parts(prefix: str, parts: dict[str, Any]) -> list[Field]:
    groups = [_flat(f"{prefix}{key}.", part) for key, part in parts.items() if isinstance(part, dict)]
    # A chip that gives humidity is in the air. A lone thermometer beside it could be anywhere.
    air = [group for group in groups if {"temperature_c", "humidity_pct"} <= {field.quantity for field in group}]
    return [
        field for group in groups for field in group if not air or group in air or field.quantity != "temperature_c"
    ]


def _flat(prefix: str, body: dict[str, Any]) -> list[Field]:
    names: dict[Quantity, str] = {}
    for quantity, known in _NAMES.items():
        if name := next((name for name in known if name in body and not isinstance(body[name], dict | list)), None):
            names[quantity] = name
    if "humidity_pct" not in names and ("soil_moisture_pct" in names or {"moisture_error", "electricity"} & set(body)):
        # A soil probe calls its own temperature just that.
        if "temperature_c" in names and "soil_temperature_c" not in names:
            names["soil_temperature_c"] = names.pop("temperature_c")
        if "electricity" in body:
            names["ec_us_cm"] = "electricity"
    return [Field(quantity, prefix + name, body[name]) for quantity, name in names.items()]
