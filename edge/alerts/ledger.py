"""What is open, what is undelivered and what is muted. Memory is the truth, and the database follows when it can."""

import logging
import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress

from edge.alerts.rules import Subject, subject
from edge.errors import StoreError
from edge.store import alerts as stored
from edge.store.alerts import Letter, Mute, OpenAlert, Payload
from edge.store.database import Database

MOST_LETTERS = 200  # for each channel
_CLOCK_SLACK_S = 300

log = logging.getLogger(__name__)


class Ledger:
    """Use it only inside `with`, which takes the lock, loads on first use, and saves if `changed` was set."""

    def __init__(self, database: Database, channels: Sequence[str]) -> None:
        self.open: dict[Subject, OpenAlert] = {}
        self.outbox: list[Letter] = []
        self.mutes: dict[str, Mute] = {}
        self.changed = False
        self.failure: StoreError | None = None
        self._database, self._channels = database, channels
        self._loaded = False
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()
        try:
            with suppress(StoreError):  # reported once there is something to save
                self._load()
        except BaseException:
            self._lock.release()
            raise

    def __exit__(self, *exception: object) -> None:
        try:
            if self.changed:
                self._save()
        finally:
            self._lock.release()

    def post(self, payload: Payload) -> None:
        """Newer news of an alert replaces the same news still waiting."""
        for channel in self._channels:
            same = (channel, payload["id"], payload["state"])
            self.outbox = [old for old in self.outbox if (old.channel, old.payload["id"], old.payload["state"]) != same]
            self.outbox.append(Letter(uuid.uuid4().hex, channel, payload))
            if len(waiting := [letter for letter in self.outbox if letter.channel == channel]) > MOST_LETTERS:
                self.outbox.remove(waiting[0])
        self.changed = True

    def is_muted(self, zone: str, now: float) -> bool:
        """A clock that has gone back ends a mute, or a boot in 1970 would silence the farm for good."""
        mute = self.mutes.get(zone)
        return mute is not None and mute.since - _CLOCK_SLACK_S <= now < mute.until

    def _save(self) -> None:
        try:
            self._load()  # or what is stored would be overwritten unseen
            stored.save(self._database, self.open.values(), self.outbox, self.mutes)
        except StoreError as error:
            if self.failure is None:
                log.error("Alerts go on, but will not outlast a restart. %s", error.message)
            self.failure = error
        else:
            self.changed, self.failure = False, None

    def _load(self) -> None:
        if self._loaded:
            return
        opened, outbox, mutes = stored.load(self._database)
        self.open = {subject(a.payload["kind"], a.payload["zone"], a.sensor): a for a in opened} | self.open
        self.outbox = [letter for letter in outbox if letter.channel in self._channels] + self.outbox
        self.mutes = mutes | self.mutes
        self._loaded = True
