"""OpenSSL stays out of a daemon that has no use for it. The tests of TLS show that it is there for one that has."""

from pathlib import Path

from tests.support.commands import FIXED_AIR
from tests.support.daemon import Daemon


def test_a_plain_broker_needs_no_openssl(folder, broker, peer):
    with Daemon(folder, f'[runtime]\nkind = "none"\n{broker.toml()}{FIXED_AIR}') as daemon:
        peer.wait_for_status("online")
        assert peer.ask({"question": "Is it too hot?"})["verdict"] == "low"
        assert "libssl" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()
        broker.stop()
        broker.start()
        peer.wait_for_status("online")
        assert peer.ask({"question": "Is it too hot?"})["verdict"] == "low"
    assert "Traceback" not in daemon.log()
