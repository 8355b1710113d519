"""Open alerts, undelivered messages and mutes. They are small, so they are saved whole and together."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from edge.store.database import Database
from sensors.reading import Quantity

Payload = dict[str, Any]


@dataclass
class OpenAlert:
    payload: Payload
    sensor: str
    quantity: Quantity
    level: int
    reminders: int = 0
    told: bool = False  # the grower has had it, and so is due an all-clear
    owed: bool = False  # it stood during a mute, and is sent when that ends


class Letter(NamedTuple):
    key: str
    channel: str
    payload: Payload


class Mute(NamedTuple):
    since: float
    until: float


def load(database: Database) -> tuple[list[OpenAlert], list[Letter], dict[str, Mute]]:
    opened = database.query("SELECT payload, sensor, quantity, level, reminders, told, owed FROM alerts_open")
    outbox = database.query("SELECT key, channel, payload FROM alerts_outbox ORDER BY position")
    mutes = database.query("SELECT zone, since, until FROM alerts_mutes")
    return (
        [OpenAlert(json.loads(payload), *rest) for payload, *rest in opened],
        [Letter(key, channel, json.loads(payload)) for key, channel, payload in outbox],
        {zone: Mute(since, until) for zone, since, until in mutes},
    )


def save(database: Database, opened: Iterable[OpenAlert], outbox: Iterable[Letter], mutes: Mapping[str, Mute]) -> None:
    with database.transaction() as connection:
        for table in ("alerts_open", "alerts_outbox", "alerts_mutes"):
            connection.execute(f"DELETE FROM {table}")
        connection.executemany(
            "INSERT INTO alerts_open VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((json.dumps(a.payload), a.sensor, a.quantity, a.level, a.reminders, a.told, a.owed) for a in opened),
        )
        connection.executemany(
            "INSERT INTO alerts_outbox VALUES (NULL, ?, ?, ?)",
            ((key, channel, json.dumps(payload)) for key, channel, payload in outbox),
        )
        connection.executemany(
            "INSERT INTO alerts_mutes VALUES (?, ?, ?)", ((zone, *mute) for zone, mute in mutes.items())
        )
