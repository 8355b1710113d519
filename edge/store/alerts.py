"""Open alerts, undelivered messages and mutes. They are small, so they are saved whole and together."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, TypeVar, get_args

from edge.config.channels import AlertKind
from edge.store import losses
from edge.store.database import Database
from sensors.reading import QUANTITIES, Quantity

Payload = dict[str, Any]
T = TypeVar("T")


class Member(NamedTuple):
    """One of several sensors that failed together."""

    zone: str
    sensor: str
    failing: bool


@dataclass
class OpenAlert:
    payload: Payload
    sensor: str
    quantity: Quantity
    level: int
    reminders: int = 0
    told: bool = False  # the grower has had it, and so is due an all-clear
    owed: bool = False  # it stood during a mute, and is sent when that ends
    acknowledged: bool = False
    since: str = ""  # when it was first raised, in ISO 8601
    day: int | None = None  # the ordinal of the date of the night, or day, that it last spoke of
    members: tuple[Member, ...] = ()


class Letter(NamedTuple):
    key: str
    channel: str
    payload: Payload


class Mute(NamedTuple):
    since: float
    until: float


def load(database: Database) -> tuple[list[OpenAlert], list[Letter], dict[tuple[str, str], Mute]]:
    """The mutes are by zone and kind."""
    mutes = database.query("SELECT zone, kind, since, until FROM intact_alerts_mutes")
    return (
        _readable(database, "alerts_open", "*", _from_row),
        _readable(database, "alerts_outbox", "payload, key, channel", _letter),
        {(zone, kind): Mute(since, until) for zone, kind, since, until in mutes},
    )


def save(
    database: Database, opened: Iterable[OpenAlert], outbox: Iterable[Letter], mutes: Mapping[tuple[str, str], Mute]
) -> None:
    with database.transaction() as connection:
        for table in ("alerts_open", "alerts_outbox", "alerts_mutes"):
            connection.execute(f"DELETE FROM {table}")
        connection.executemany(f"INSERT INTO alerts_open VALUES ({'?, ' * 11}NULL)", map(_row, opened))
        connection.executemany(
            "INSERT INTO alerts_outbox VALUES (NULL, ?, ?, ?, NULL)",
            ((key, channel, json.dumps(payload)) for key, channel, payload in outbox),
        )
        connection.executemany(
            "INSERT INTO alerts_mutes VALUES (?, ?, ?, ?, NULL)", ((*key, *mute) for key, mute in mutes.items())
        )


def _row(alert: OpenAlert) -> tuple[object, ...]:
    """The table's columns are in the order of the fields."""
    payload, *plain, members = vars(alert).values()
    return json.dumps(payload), *plain, json.dumps(members)


def _from_row(payload: str, *others: Any) -> OpenAlert:
    *plain, members, _ = others
    alert = OpenAlert(payload_from(payload), *plain)
    alert.since = alert.since or alert.payload["at"]
    alert.members = tuple(map(Member._make, json.loads(members)))
    if alert.quantity not in QUANTITIES:
        raise ValueError("no such quantity")
    return alert


def _letter(payload: str, key: str, channel: str) -> Letter:
    return Letter(key, channel, payload_from(payload))


def _readable(database: Database, table: str, columns: str, make: Callable[..., T]) -> list[T]:
    """`columns` begin with the payload. A row from the first release may have been damaged before it got a checksum."""
    found = []
    for row in database.query(f"SELECT {columns} FROM intact_{table} ORDER BY rowid"):
        try:
            found.append(make(*row))
        except ValueError as error:
            loss = losses.in_table(table, f"a row cannot be read ({error}), and is dropped.")
            database.report((table, row[0]), loss, partial(_delete, table, row))
    return found


def _delete(table: str, row: Sequence[object], connection: sqlite3.Connection) -> None:
    for rowid, payload in connection.execute(f"SELECT rowid, payload FROM {table}").fetchall():
        if payload == row[0]:
            connection.execute(f"DELETE FROM {table} WHERE rowid = ?", (rowid,))


def payload_from(text: str) -> Payload:
    """Raises `ValueError` unless it is as we write it."""
    match payload := json.loads(text):
        case {
            "id": str(),
            "kind": kind,
            "state": "raised" | "cleared",
            "zone": str(),
            "value": int() | float() | None,
            "message": str(),
            "at": str(at),
        } if kind in get_args(AlertKind) and datetime.fromisoformat(at).tzinfo:
            return dict(payload)
    raise ValueError("it is not an alert")
