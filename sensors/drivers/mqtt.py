"""The `mqtt` driver: turn messages that someone else receives into samples.

One sensor is one device. When two sources give it the same quantity, neither is believed.
"""

from sensors.drivers.formats import Field, named_by_topic, recognise, stated_unit
from sensors.drivers.payload import ABSENT, follow, measured_at, parse
from sensors.reading import Quantity
from sensors.sample import AIR, Fault, Sample, SensorError, shown
from sensors.settings import Mqtt
from sensors.units import convert

_SKEW_S = 60  # a timestamp further ahead than this means that one of the two clocks is wrong
_RADIO_IDENTITY = ("model", "id", "channel")


class MqttDriver:
    def __init__(self, settings: Mqtt) -> None:
        self._settings = settings
        named = named_by_topic(settings.topic)
        self.quantities: tuple[Quantity, ...] = tuple(settings.fields) or ((named,) if named else AIR)
        self._heard: dict[Quantity, dict[str, float]] = {}  # the two latest sources, and when each last spoke

    def decode(self, topic: str, payload: bytes, retained: bool, now_s: float, wall_s: float) -> Sample | None:
        """None for a message that says nothing about this sensor. Raises only SensorError."""
        # Imported here so that a one-shot command, which hears no messages, starts sooner.
        from paho.mqtt.client import topic_matches_sub

        if not payload or not topic_matches_sub(self._settings.topic, topic):
            return None
        document = parse(payload)
        if any(str(follow(document, path)) != str(value) for path, value in self._settings.match.items()):
            return None
        if not (fields := self._fields(topic, document)):
            if self._heard:
                return None  # devices also report their battery, their link and so on
            keys = f" among {', '.join(map(repr, document))[:300]}" if isinstance(document, dict) else ""
            raise SensorError("unrecognised", f"{topic}: no reading{keys}. Give each one's path in fields")
        values: dict[Quantity, float | Fault] = {}
        raw = [topic + (" (retained)" if retained else "")]
        for field in fields:
            source = f"{topic} {field.path}{_radio(document)}"
            unit = stated_unit(topic, document, field) or self._settings.units.get(field.quantity)
            values[field.quantity] = self._rivalry(field.quantity, source, now_s) or _value(topic, field, unit)
            raw.append(f"{field.path:.100} {field.value!r:.40} -> {shown(field.quantity, values[field.quantity])}")
        self.quantities = tuple(self._settings.fields)
        if age_s := _age_s(document, retained, wall_s):
            raw.append(f"{age_s:.0f} s old on arrival, by its timestamp and this computer's clock")
        return Sample(values, tuple(raw), age_s)

    def _fields(self, topic: str, document: object) -> list[Field]:
        named = (Field(quantity, path, follow(document, path)) for quantity, path in self._settings.fields.items())
        return (
            [field for field in named if field.value is not ABSENT]
            if self._settings.fields
            else recognise(topic, document)
        )

    def _rivalry(self, quantity: Quantity, source: str, now_s: float) -> Fault | None:
        heard = self._heard.get(quantity, {})
        rivals = [(name, at_s) for name, at_s in heard.items() if name != source][-1:]
        self._heard[quantity] = dict([*rivals, (source, now_s)])
        if not rivals or now_s - rivals[0][1] > self._settings.max_age_s:
            return None
        both = f"[{rivals[0][0]:.300}] and [{source:.300}]"
        detail = f"both {both} give {quantity}. Choose one with topic, match or fields"
        return Fault("invalid", "ambiguous", detail, retracts=True)


def _value(topic: str, field: Field, unit: str | None) -> float | Fault:
    if (value := convert(field.quantity, field.value, unit)) is not None:
        return value
    what = "the payload" if field.path == "." else field.path[:100]
    seen = f"{field.value!r:.40} {unit or '':.20}".rstrip()
    return Fault("invalid", "unreadable", f"{topic}: {what} is {seen}, not a measurement. Check the sensor")


def _radio(document: object) -> str:
    """rtl_433 puts every transmitter in range on one topic."""
    if not isinstance(document, dict) or "model" not in document:
        return ""
    return "".join(f", {key} = {document[key]!r:.40}" for key in _RADIO_IDENTITY if key in document)


def _age_s(document: object, retained: bool, wall_s: float) -> float | None:
    measured_s = measured_at(document)
    if measured_s is None or measured_s > wall_s + _SKEW_S:
        return None if retained else 0.0
    return max(0.0, wall_s - measured_s)
