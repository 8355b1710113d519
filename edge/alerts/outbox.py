"""Which of one channel's waiting alerts to try next. For one thread.

An alert leaves only when it is taken. One that is refused waits its own, ever longer time, and the rest go past it.
The news of one alert stays in order, so an all-clear never arrives before its warning.
"""

import logging
import time
from collections.abc import Callable, Iterator

from edge.alerts.alerts import Alerts
from edge.alerts.finding import OF_A_SENSOR
from edge.alerts.ledger import URGENT
from edge.store.alerts import Payload

FIRST_WAIT_S = 2.0
_LONGEST_WAIT_S = 300.0
_LONGEST_URGENT_WAIT_S = 60.0

log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, alerts: Alerts, channel: str, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._alerts, self._channel, self._monotonic = alerts, channel, monotonic
        self._refusals: dict[str, tuple[float, float]] = {}  # by key: the last wait, and when it ends

    def due(self) -> Iterator[tuple[str, Payload]]:
        """The most urgent first."""
        waiting, now_s = self._alerts.pending(self._channel), self._monotonic()
        self._refusals = {key: self._refusals[key] for key, _ in waiting if key in self._refusals}
        not_cleared = {payload["id"] for _, payload in waiting if payload["state"] != "cleared"}
        for key, payload in waiting:
            is_early = key in self._refusals and now_s < self._refusals[key][1]
            if not is_early and not (payload["state"] == "cleared" and payload["id"] in not_cleared):
                yield key, payload

    def holds_refused(self) -> bool:
        return bool(self._refusals)

    def failed(self, payload: Payload, why: str) -> None:
        self._alerts.witness.delivery(payload, self._channel, "failing", why)

    def refused(self, key: str, payload: Payload) -> None:
        longest_s = _LONGEST_URGENT_WAIT_S if payload["kind"] in URGENT else _LONGEST_WAIT_S
        wait_s = min(2 * self._refusals[key][0], longest_s) if key in self._refusals else FIRST_WAIT_S
        self._refusals[key] = wait_s, self._monotonic() + wait_s

    def taken(self, key: str, payload: Payload) -> None:
        if payload["state"] == "raised" and payload["kind"] not in OF_A_SENSOR:
            self._drop_all_clears_before(key, payload)
        self._refusals.pop(key, None)
        self._alerts.witness.delivery(payload, self._channel, "delivered")
        self._alerts.delivered(self._channel, key)

    def _drop_all_clears_before(self, key: str, warning: Payload) -> None:
        """Arriving after tonight's warning, last night's "the cold is over" would be believed."""
        waiting = self._alerts.pending(self._channel)
        keys = [its_key for its_key, _ in waiting]
        for its_key, earlier in waiting[: keys.index(key) if key in keys else 0]:
            same_matter = (earlier["kind"], earlier["zone"]) == (warning["kind"], warning["zone"])
            if same_matter and earlier["state"] == "cleared" and earlier["id"] != warning["id"]:
                said = "The all-clear of %s will not reach %s, since the newer alert %s has overtaken it."
                log.warning(said, earlier["id"], self._channel, warning["id"])
                self._alerts.witness.delivery(earlier, self._channel, "dropped", "a newer alert has overtaken it")
                self._alerts.delivered(self._channel, its_key)
