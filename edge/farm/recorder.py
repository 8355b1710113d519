"""Taking, listing and undoing records. The arguments may come from any door, so all are checked here."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from edge.agronomy.elapsed import after, hours_between
from edge.agronomy.records import BY_NAME, LONGEST_INTERVAL_DAYS, Activity, Record, of_unknown_interval, still_running
from edge.config.explain import suggest
from edge.config.schema import Config
from edge.errors import StoreError, UsageError
from edge.exchange import Language
from edge.farm.arguments import Arguments, checked
from edge.farm.moments import moment
from edge.language.phrase import Phrase
from edge.language.wording import notice
from edge.store.records import Records
from sensors import clock

_MOST_HOURS_AGO = 24 * 365
_CLOCKS_AGREE_H = 5 / 60


def _one_line(text: str) -> str | None:
    """Nothing in it can move a terminal's cursor, or turn the text around it back to front."""
    kept = (" " if c.isspace() else c for c in text if c.isspace() or unicodedata.category(c) not in ("Cc", "Cf"))
    return " ".join("".join(kept).split()) or None


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _by_any_name(value: object) -> object:
    return BY_NAME.get(value, value) if isinstance(value, str) else value


class _New(Arguments):
    activity: Annotated[Activity, BeforeValidator(_by_any_name)]
    zone: str | None = None
    hours_ago: float | None = Field(None, ge=0, le=_MOST_HOURS_AGO)
    at: datetime | None = Field(None, strict=False)
    product: Annotated[str, Field(max_length=80), AfterValidator(_one_line)] | None = None
    note: Annotated[str, Field(max_length=500), AfterValidator(_one_line)] | None = None
    harvest_interval_days: float | None = Field(None, ge=0, le=LONGEST_INTERVAL_DAYS)
    id: Annotated[str, Field(max_length=128), BeforeValidator(_as_text)] | None = None


class _Wanted(Arguments):
    activity: Activity | None = None
    zone: str | None = None
    since: str | None = None
    until: str | None = None
    limit: int = Field(100, ge=1, le=1000, strict=False)


class Recorder:
    def __init__(self, config: Config, records: Records, now: Callable[[], datetime]) -> None:
        self._zones, self._language, self._records, self._now = config.zone_names, config.language, records, now

    def record(
        self, arguments: Mapping[str, Any], language: Language | None = None, message: str | None = None
    ) -> dict[str, Any]:
        """`message` tells the MQTT message that asks for it."""
        new, now = checked(_New, arguments), self._now()
        zone = self._zone(self._zones[0] if new.zone is None and len(self._zones) == 1 else new.zone)
        if new.harvest_interval_days is not None and new.activity != "spraying":
            raise UsageError("bad_request", "harvest_interval_days: only a spraying has one. Leave it out.")
        at = _when(new, now)
        details = new.model_dump(include={"id", "product", "note", "harvest_interval_days"})
        details["dated"] = bool(at and new.at)
        record = self._records.add(zone, new.activity, at or now, noted_at=now, message=message, **details)
        asked = zone, new.activity, new.product, new.harvest_interval_days
        if (record.zone, record.activity, record.product, record.harvest_interval_days) != asked:
            taken = f"a {record.activity} in {record.zone}"
            raise UsageError("id_taken", f'id "{new.id}": belongs to another record, {taken}. Give each its own id.')
        warnings = [*([] if at else [Phrase("records.time_not_used")]), *self._about_picking(record, now)]
        return record.to_json() | {"warnings": [asdict(notice(language or self._language, each)) for each in warnings]}

    def records(self, arguments: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Newest first, and none that is undone."""
        wanted, now = checked(_Wanted, arguments), self._now()
        found = self._records.newest(
            now,
            zone=None if wanted.zone is None else self._zone(wanted.zone),
            activity=wanted.activity,
            since=None if wanted.since is None else moment("since", wanted.since, now),
            until=None if wanted.until is None else moment("until", wanted.until, now),
            limit=wanted.limit,
        )
        return [each.to_json() for each in found]

    def undo(self, id: object) -> dict[str, Any]:
        key = _as_text(id)
        if not isinstance(key, str):
            raise UsageError("bad_request", "id: should be the id of a record, as text.")
        key = key.encode(errors="replace").decode()
        if (record := self._records.undo(key, self._now())) is None:
            raise UsageError("unknown_record", f'No record has the id "{key[:128]}".')
        return record.to_json()

    def _zone(self, name: str | None) -> str:
        if name is None or name not in self._zones:
            problem = "Name the zone." if name is None else f'No zone "{name[:64]}".'
            raise UsageError("unknown_zone", f"{problem} {suggest((name or '')[:64], self._zones)}")
        return name

    def _about_picking(self, record: Record, now: datetime) -> Iterator[Phrase]:
        """A harvest within an interval has happened all the same, so it is kept."""
        if record.activity != "harvest":
            return
        with suppress(StoreError):
            earlier = [
                each for each in self._records.sprayings(record.zone, now) if hours_between(each.at, record.at) >= 0
            ]
            for each in still_running(earlier, record.at)[:1]:
                yield Phrase("records.within_harvest_interval", record=each)
            for each in of_unknown_interval(earlier, record.at)[:1]:
                yield Phrase("records.no_harvest_interval", record=each)


def _when(new: _New, now: datetime) -> datetime | None:
    """None if the time given shows that one of the two clocks is wrong. Now is then the latest that it can be."""
    if new.at is None:
        return after(now, hours=-(new.hours_ago or 0))
    if new.hours_ago is not None:
        raise UsageError("bad_request", "at and hours_ago: both say when it was done. Give one.")
    at = new.at.replace(tzinfo=new.at.tzinfo or now.tzinfo)
    ago_h = hours_between(at, now)
    if ago_h < -_CLOCKS_AGREE_H or not clock.is_set(at.timestamp()):
        return None
    if ago_h > _MOST_HOURS_AGO:
        raise UsageError("bad_request", f'at = "{at.isoformat()}": over a year before now, {now:%Y-%m-%d}. Check it.')
    return datetime.fromtimestamp(min(at.timestamp(), now.timestamp()), now.tzinfo)
