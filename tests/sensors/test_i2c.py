import errno
import sys

import pytest

from sensors.drivers.i2c import crc8
from tests.support.sensors import assert_sample, cases, frames, i2c_chip, problems, read_once, values

AHT20 = frames("i2c/aht20.json")["read"]


@pytest.mark.parametrize("name", cases("i2c"))
def test_sample(monkeypatch, name):
    sample, chip = frames(name), name[4:9]
    writes = i2c_chip(monkeypatch, sample["read"])
    assert_sample(read_once(driver=chip, bus=1), name)
    assert writes == [(0x38 if chip == "aht20" else 0x44, sample["write"])]


@pytest.mark.parametrize(("data", "crc"), [(b"\xbe\xef", 0x92), (b"\0\0", 0x81), (b"123456789", 0xF7)])
def test_crc(data, crc):
    assert crc8(data) == crc


@pytest.mark.parametrize("byte", range(6))
def test_damage_anywhere_drops_the_whole_frame(monkeypatch, byte):
    frame = bytearray(frames("i2c/sht4x.json")["read"])
    frame[byte] ^= 0x10
    i2c_chip(monkeypatch, bytes(frame))
    assert problems(read_once(driver="sht4x", bus=1)) == {"corrupt"}


def test_a_frame_of_zeros_is_not_a_frost(monkeypatch):
    i2c_chip(monkeypatch, b"\0\0\x81" * 2)
    assert set(values(read_once(driver="sht3x", bus=1)).values()) == {None}


def test_a_busy_chip_is_read_again(monkeypatch):
    i2c_chip(monkeypatch, frames("i2c/aht20-busy.json")["read"], AHT20)
    assert_sample(read_once(driver="aht20", bus=1), "i2c/aht20.json")


def test_an_uncalibrated_chip_is_initialised(monkeypatch):
    writes = i2c_chip(monkeypatch, b"\x10" + AHT20[1:], AHT20)
    assert_sample(read_once(driver="aht20", bus=1), "i2c/aht20.json")
    assert [data.hex() for _, data in writes] == ["ac3300", "be0800", "ac3300"]


def test_no_acknowledgement_names_the_place(monkeypatch):
    i2c_chip(monkeypatch, OSError(errno.ENXIO, "No such device or address"))
    assert "/dev/i2c-3 address 0x45" in read_once(driver="sht3x", bus=3, address=0x45).readings()[0].detail


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "smbus2", None)
    assert "agri-edge[hardware]" in read_once(driver="sht3x", bus=1).readings()[0].detail
