"""The clients. One on MQTT asks once and never again, whatever happens; one on the socket does as its error says."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from paho.mqtt.client import MQTTMessage
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from benchmarks.soak.ledger import Ledger
from benchmarks.soak.questions import Asked
from benchmarks.soak.rig import Rig
from edge import client
from edge.errors import EdgeError
from tests.support.broker import Peer

_DOORS = ("3.1.1", "5", "socket") * 2
_AT_ONCE_OVER_MQTT = 8


@contextmanager
def asking(rig: Rig, ledger: Ledger) -> Iterator[None]:
    with ExitStack() as stack:
        for number, door in enumerate(_DOORS):
            name = f"asker{number}"
            if door == "socket":
                ask, at_once = partial(_ask_on_socket, rig.daemon.socket, name, ledger), 1
            else:
                peer = stack.enter_context(Peer(rig.broker, door, topics=f"agri/answer/{name}"))
                peer.client.on_message = partial(_hear, name, ledger)
                ask, at_once = partial(_publish, peer, name, door), _AT_ONCE_OVER_MQTT
            take = partial(ledger.take, name, door, at_once)
            threading.Thread(target=_keep_asking, args=(take, ask), name=name, daemon=True).start()
        stack.callback(ledger.close)
        yield


def _keep_asking(take: Callable[[], Asked | None], ask: Callable[[Asked], None]) -> None:
    while asked := take():
        ask(asked)


def _publish(peer: Peer, name: str, door: str, asked: Asked) -> None:
    topic, payload, properties = f"agri/answer/{name}", asked.payload, None
    if door == "5":
        properties = Properties(PacketTypes.PUBLISH)
        properties.ResponseTopic, properties.CorrelationData = topic, asked.id.encode()
    if isinstance(payload, dict):
        payload = json.dumps(payload | {"id": asked.id} | ({} if properties else {"reply_to": topic})).encode()
    peer.client.publish("agri/question", payload, qos=1, properties=properties)


def _hear(name: str, ledger: Ledger, _client: object, _data: object, message: MQTTMessage) -> None:
    reply = json.loads(message.payload)
    id_ = getattr(message.properties, "CorrelationData", b"").decode() or reply["id"]
    if id_ != reply["id"] and (reply["error"] or {}).get("code") != "bad_payload":
        ledger.complain(f"the correlation data of {id_} came with the reply to {reply['id']}")
    ledger.hear(name, id_, reply)


def _ask_on_socket(path: Path, name: str, ledger: Ledger, asked: Asked) -> None:
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        pieces: list[str] = []
        try:
            reply = _request(path, asked.payload, pieces.append)
        except EdgeError as error:
            if error.code == "daemon_gone":
                ledger.count("cut off on the socket, told so, and asked again")
                continue
            reply = {"error": {"code": error.code}}
        if reply is None:
            time.sleep(0.05)
            continue
        if "".join(pieces) != reply.get("answer", ""):
            ledger.complain(f"{asked.id}: {pieces} was streamed, for {reply}")
        ledger.hear(name, asked.id, reply)
        return


def _request(path: Path, payload: dict[str, Any] | bytes, on_text: Callable[[str], None]) -> dict[str, Any] | None:
    """None while no daemon is there."""
    if isinstance(payload, dict):
        connection = client.connect(path)
        return connection.ask(payload, on_text) if connection else None
    with socket.socket(socket.AF_UNIX) as raw, raw.makefile("rb") as lines:
        try:
            raw.connect(str(path))
            raw.sendall(payload + b"\n")
            line = lines.readline()
        except OSError:
            return None
    return json.loads(line) if line else None
