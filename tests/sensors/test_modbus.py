"""Over pseudo-terminals: the sample frames byte for byte, then pymodbus as an independent server."""

import contextlib
import socket
import subprocess
import sys

import pytest

from tests.support.sensors import (
    assert_sample,
    cases,
    frames,
    problems,
    read_once,
    running,
    serial_port,
    settings,
    values,
)
from tests.support.waiting import free_port, wait_until

MAPS = {
    "renke-air": {"profile": "renke-air"},
    "soil-4in1": {"profile": "soil-4in1", "baud": 4800},
    "soil-seeed": {"profile": "soil-seeed"},
    "light-u32": {"registers": {"illuminance_lx": {"number": 2, "type": "uint32"}}},
    "co2": {"profile": "renke-air", "registers": {"co2_ppm": {"number": 2}}},
}
SERVER = """
import sys
from pymodbus import FramerType
from pymodbus.server import StartTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

def probe(address, *blocks):
    return SimDevice(address, [SimData(start, values=words, datatype=DataType.REGISTERS) for start, words in blocks])

StartTcpServer(
    [
        probe(1, (1, [243, 687])),
        probe(2, (0, [734, 0xFFDB])),
        probe(3, (0, [312, 176, 840])),
        probe(4, (0, [0x0000, 0x41AC]), (9, [0xFFFF])),
        probe(5, (0, [0, 0, 0])),
    ],
    address=("127.0.0.1", int(sys.argv[1])),
    framer=FramerType.RTU,
)
"""


@pytest.fixture(scope="module")
def pymodbus():
    """Answers RTU frames. Address 9 is never passed on, like a probe with no power."""
    address = ("127.0.0.1", free_port())

    def connect():
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection(address, timeout=10)

    def answer(request):
        if request[0] == 9:
            return b""
        connection.sendall(request)
        return connection.recv(256)

    with subprocess.Popen([sys.executable, "-c", SERVER, str(address[1])]) as server:
        try:
            with wait_until(connect) as connection:
                yield answer
        finally:
            server.kill()


@pytest.fixture
def port(tmp_path, pymodbus):
    with serial_port(tmp_path / "ttyUSB0", pymodbus) as port:
        yield port


@pytest.mark.parametrize("name", cases("modbus"))
def test_sample(tmp_path, name):
    sample = frames(name)
    with serial_port(tmp_path / "tty", lambda asked: sample["response"] if asked == sample["request"] else b"") as port:
        hub = read_once(driver="modbus", port=port, **MAPS.get(name[7:-5], {"profile": "xy-md02"}))
    assert_sample(hub, name)
    assert problems(hub) <= {None, "corrupt", "refused"}


def test_probes_share_a_bus_with_a_dead_one(port):
    probes = {9: "xy-md02", 1: "xy-md02", 2: "renke-air", 3: "soil-3in1"}
    tables = [
        settings(name=str(address), driver="modbus", port=port, address=address, profile=profile)
        for address, profile in probes.items()
    ]
    with running(*tables) as hub:
        assert hub.wait_for_first(30)
    assert [reading.value for reading in hub.readings()] == [None, None, 24.3, 68.7, -3.7, 73.4, 31.2, 17.6, 840]
    assert hub.readings()[0].problem == "no_answer"
    assert hub.readings()[6].soil_scale == "volume"
    assert "register 1: 0xFFDB (65499) -> temperature_c = -3.7" in hub.raw()["2"]


def test_a_custom_map_with_a_gap_a_float_and_an_error_code(port):
    registers = {
        "temperature_c": {"number": 0, "type": "float32", "low_word_first": True},
        "illuminance_lx": {"number": 9, "scale": 0.1},
    }
    hub = read_once(driver="modbus", port=port, address=4, registers=registers)
    assert values(hub) == {"temperature_c": 21.5, "illuminance_lx": None}


def test_a_probe_that_gives_only_zeros_is_not_believed(port):
    assert problems(read_once(driver="modbus", port=port, address=5, profile="soil-3in1")) == {"sentinel"}


def test_a_register_that_the_probe_lacks(port):
    assert problems(read_once(driver="modbus", port=port, address=3, profile="soil-4in1")) == {"refused"}


def test_an_adapter_unplugged_and_plugged_back(tmp_path, pymodbus):
    link = tmp_path / "ttyUSB0"
    with running(settings(driver="modbus", port=str(link), profile="xy-md02", max_age_s=1)) as hub:
        wait_until(lambda: "plugged in" in hub.readings()[0].detail)
        for _ in range(2):
            with serial_port(link, pymodbus):
                wait_until(lambda: hub.readings()[0].status == "ok")
            wait_until(lambda: hub.readings()[0].status == "stale")
        assert hub.alive()


def test_a_file_that_is_no_serial_port(tmp_path):
    (tmp_path / "file").touch()
    assert problems(read_once(driver="modbus", port=str(tmp_path / "file"), profile="xy-md02")) == {"no_answer"}
