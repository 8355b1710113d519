"""Alerts over MQTT, one at a time so that they keep their order, and the growers' acknowledgements of them.

`_receive` runs on paho's thread; all state belongs to the link's.
"""

from functools import partial

from paho.mqtt.client import MQTTMessage

from edge.alerts.outbox import Outbox
from edge.config.channels import MQTT_CHANNEL
from edge.errors import EdgeError
from edge.farm import Farm
from edge.service import shorten
from edge.service.link import Link, to_json
from edge.service.payload import alert_id_from
from edge.store.alerts import Payload


class AlertDoor:
    def __init__(self, farm: Farm, link: Link, base_topic: str) -> None:
        self._farm, self._link, self._base = farm, link, base_topic
        self._outbox = Outbox(farm.alerts, MQTT_CHANNEL)
        self._awaiting_ack = False
        link.on_connect.append(self._start_afresh)
        link.subscribe(f"{base_topic}/acknowledge", 1, self._receive, optional=True)

    def poll(self) -> None:
        self._link.post(self._send_next)

    def _start_afresh(self) -> None:
        self._outbox, self._awaiting_ack = Outbox(self._farm.alerts, MQTT_CHANNEL), False
        self._send_next()

    def _send_next(self) -> None:
        if self._link.connected and not self._awaiting_ack and (letter := next(self._outbox.due(), None)):
            key, payload = letter
            self._awaiting_ack = True
            on_ack = partial(self._settle, key, payload)
            self._link.publish(f"{self._base}/alert", to_json(payload), shorter=shorten.alert(payload), on_ack=on_ack)

    def _settle(self, key: str, payload: Payload, taken: bool) -> None:
        (self._outbox.taken if taken else self._outbox.refused)(key, payload)
        if not taken:
            self._outbox.failed(payload, "the broker refused it")
        self._awaiting_ack = False
        self._send_next()

    def _receive(self, message: MQTTMessage) -> None:
        if message.retain:  # the broker's replay of an old one
            return
        alert_id, error = None, None
        try:
            alert_id = alert_id_from(bytes(message.payload))
            self._farm.operations.acknowledge(alert_id)
        except EdgeError as failure:
            error = {"code": failure.code, "message": failure.message}
        outcome = to_json({"id": alert_id, "status": "error" if error else "ok", "error": error})
        self._link.post(self._link.publish, f"{self._base}/acknowledged", outcome)
