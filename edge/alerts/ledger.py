"""What is open, what is undelivered and what is muted. Memory is the truth, and the database follows when it can."""

import logging
import threading
import uuid
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

from edge.alerts.finding import Subject, subject
from edge.alerts.witness import Witness
from edge.errors import StoreError
from edge.store import alerts as stored
from edge.store.alerts import Letter, Mute, OpenAlert, Payload
from edge.store.database import Database

MOST_LETTERS = 200  # for each channel, not counting the urgent ones
URGENT = ("cold", "heat")
_CLOCK_SLACK_S = 300

log = logging.getLogger(__name__)


class Ledger:
    """Use it only inside `with`, which takes the lock, loads on first use, and saves if `changed` was set."""

    def __init__(
        self, database: Database, channels: Mapping[str, Callable[[str, str], bool]], witness: Witness
    ) -> None:
        """Each channel says whether it wants an alert of a kind, in a zone."""
        self.open: dict[Subject, OpenAlert] = {}
        self.outbox: list[Letter] = []
        self.mutes: dict[tuple[str, str], Mute] = {}  # by zone and kind
        self.changed = False
        self.failure: StoreError | None = None
        self._database, self._channels, self._witness = database, channels, witness
        self._mute_ends_at_tick: dict[Mute, float] = {}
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

    def post(self, payload: Payload, zones: Collection[str]) -> None:
        """To each channel that wants any of the zones. Newer news of an alert replaces the same news still waiting."""
        for channel, wants in self._channels.items():
            if not (wanted := [zone for zone in zones if wants(payload["kind"], zone)]):
                continue
            same = (channel, payload["id"], payload["state"])
            for old in [old for old in self.outbox if (old.channel, old.payload["id"], old.payload["state"]) == same]:
                self._drop(old, "newer news of it takes its place", logging.INFO)
            self.outbox.append(Letter(uuid.uuid4().hex, channel, payload | {"zone": wanted[0]}))
            self._witness.delivery(payload, channel, "waiting")
            lesser = [each for each in self.outbox if each.channel == channel and each.payload["kind"] not in URGENT]
            for old in lesser[:-MOST_LETTERS]:
                self._drop(old, f"{MOST_LETTERS} newer messages are waiting")
        self.changed = True

    def waiting(self, channel: str, now: float) -> list[Letter]:
        """Cold and heat first, and otherwise oldest first."""
        letters = (
            letter
            for letter in self.outbox
            if letter.channel == channel and not self.is_muted(letter.payload["zone"], letter.payload["kind"], now)
        )
        return sorted(letters, key=lambda letter: letter.payload["kind"] not in URGENT)

    def is_muted(self, zone: str, kind: str, now: float) -> bool:
        """A clock that has gone back suspends a mute, or a boot in 1970 would silence the farm for good."""
        mute = self.mutes.get((zone, kind))
        return mute is not None and mute.since - _CLOCK_SLACK_S <= now < mute.until

    def forget_spent_mutes(self, now: float, tick: float) -> None:
        """Spent by either clock. A board with no clock battery may wake up in the middle of an old mute."""
        ends = self._mute_ends_at_tick
        self._mute_ends_at_tick = ends = {
            mute: ends.get(mute, tick + mute.until - max(now, mute.since)) for mute in self.mutes.values()
        }
        if spent := [key for key, mute in self.mutes.items() if now >= mute.until or tick >= ends[mute]]:
            # Until the stored ones are loaded, an ended mute must stay to override them.
            for key in spent if self._loaded else ():
                del self.mutes[key]
            self.changed = True

    def _drop(self, letter: Letter, why: str, level: int = logging.ERROR) -> None:
        self.outbox.remove(letter)
        alert = letter.payload
        self._witness.delivery(alert, letter.channel, "dropped", why)
        said = "Alert %s (%s, %s) will not reach %s, since %s: %s"
        log.log(level, said, alert["id"], alert["state"], alert["at"], letter.channel, why, alert["message"])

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
        self.open = {
            subject(a.payload["kind"], a.payload["zone"], a.sensor, several=bool(a.members)): a for a in opened
        } | self.open
        self.outbox = outbox + self.outbox
        self.mutes = mutes | self.mutes
        self._loaded = True
        for letter in outbox:
            if letter.channel not in self._channels:
                self._drop(letter, "that channel is no longer in the config")
                self.changed = True
