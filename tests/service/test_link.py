from pathlib import Path

from edge.config.schema import MqttSettings
from edge.service.broker import Broker
from edge.service.link import Link
from tests.support.waiting import wait_until


def test_a_connection_s_sockets_close_with_it_though_its_client_is_still_referred_to(broker):
    def descriptors():
        return len(list(Path("/proc/self/fd").iterdir()))

    link, clients = Link(Broker(MqttSettings(host="127.0.0.1", port=broker.port)), "link"), []
    link.subscribe("topic", 0, print)
    link.on_connect.append(lambda: clients.append(link._client))  # as a traceback in a reference cycle does
    before = descriptors()
    link.start()
    wait_until(link.subscribed.is_set)
    link.stop()
    assert clients
    wait_until(lambda: descriptors() <= before, 5)
