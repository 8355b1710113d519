"""The contract that every driver keeps, and the hub's own promises."""

import contextlib
import os
import shutil
import threading

import pytest

from sensors.drivers.kernel import KernelDriver
from sensors.hub import Hub
from tests.support.sensors import SAMPLES, Clock, frames, i2c_chip, problems, running, serial_port, settings, values
from tests.support.waiting import wait_until

FOLDERS = {"iio": "sysfs/iio-dht22", "hwmon": "sysfs/hwmon-aht20", "w1": "w1/ok"}
DRIVERS = [*FOLDERS, "sht3x", "sht4x", "aht20", "modbus", "mqtt"]


@pytest.fixture(params=DRIVERS)
def rig(request, tmp_path, monkeypatch):
    """A started hub with one absent sensor, its clock, and a context in which the sensor is there."""
    driver, place, clock = request.param, tmp_path / "device", Clock()
    absent = OSError(6, "No such device or address")

    @contextlib.contextmanager
    def present():
        if driver in FOLDERS:
            place.symlink_to(SAMPLES / FOLDERS[driver])
            yield
            place.unlink()
        elif driver == "modbus":
            with serial_port(place, lambda _: frames("modbus/xy-md02.json")["response"]):
                yield
        elif driver == "mqtt":
            hub.deliver("shed", (SAMPLES / "mqtt/z2m.payload").read_bytes(), False)
            yield
        else:
            i2c_chip(monkeypatch, frames(f"i2c/{driver}.json")["read"])
            yield
            i2c_chip(monkeypatch, absent)

    i2c_chip(monkeypatch, absent)
    polled = {"path": place} if driver in FOLDERS else {"bus": 1}
    polled = {"port": str(place), "profile": "xy-md02"} if driver == "modbus" else polled
    table = {"topic": "shed"} if driver == "mqtt" else {**polled, "interval_s": 0.1}
    with running(settings(driver=driver, zone="一号棚", max_age_s=60, **table), monotonic=clock) as hub:
        yield hub, clock, present
    wait_until(lambda: not any(thread.name == "sensor probe" for thread in threading.enumerate()))


def statuses(hub):
    return {reading.status for reading in hub.readings()}


def test_every_driver_goes_missing_ok_stale_and_back(rig):
    hub, clock, present = rig
    assert hub.wait_for_first(30)
    for reading in hub.readings():
        assert (reading.status, reading.value, reading.age_s, reading.zone) == ("missing", None, None, "一号棚")
        assert reading.detail
    expected = list(values(hub))

    def aged():
        clock.now_s += 61
        return statuses(hub) == {"stale"}

    for _ in range(2):
        with present():
            wait_until(lambda: statuses(hub) == {"ok"})
            assert list(values(hub)) == expected
            assert any("-> temperature_c = " in line for line in hub.raw()["probe"])
        assert statuses(hub) == {"ok"}
        wait_until(aged)
    assert hub.alive()
    assert not any(reading.simulated for reading in hub.readings())


def test_a_hung_sensor_delays_nothing(tmp_path):
    os.mkfifo(tmp_path / "temp1_input")
    hung = settings(name="hung", driver="hwmon", path=tmp_path)
    with running(hung, settings(driver="w1", path=SAMPLES / "w1/ok")) as hub:
        wait_until(lambda: hub.readings()[-1].status == "ok")
        assert not hub.wait_for_first(0.05)
        assert [reading.status for reading in hub.readings()] == ["missing", "missing", "ok"]
        assert hub.alive()
    (tmp_path / "temp1_input").write_text("1")


def test_a_polled_sensor_follows_a_step(tmp_path):
    folder = shutil.copytree(SAMPLES / "sysfs/hwmon-aht20", tmp_path / "air")
    with running(settings(driver="hwmon", path=folder, interval_s=0.1)) as hub:
        assert hub.wait_for_first(30)
        (folder / "temp1_input").write_text("40000")
        assert wait_until(lambda: values(hub)["temperature_c"] == 40)


def test_a_bug_in_a_driver_is_reported_and_survived(monkeypatch):
    monkeypatch.setattr(KernelDriver, "read", lambda _: 1 / 0)
    with running(settings(driver="iio")) as hub:
        assert hub.wait_for_first(30)
        assert (problems(hub), hub.alive()) == ({"driver_error"}, True)


def test_the_watchdog_sees_a_thread_end(tmp_path):
    with running(settings(driver="iio", path=tmp_path)) as hub:
        assert hub.alive()
    wait_until(lambda: not hub.alive())


def test_made_up_sensors_are_labelled_checked_and_never_age():
    clock = Clock()
    fixed = settings(driver="fixed", temperature_c=236, soil_moisture_pct=110, soil_scale="field_capacity")
    hub = Hub([fixed, settings(name="demo", driver="simulated", zone="outdoor")], monotonic=clock)
    clock.now_s += 10**7
    assert [(each.zone, each.status, each.simulated) for each in hub.readings()] == [
        ("main", "invalid", True),
        ("main", "ok", True),
        ("outdoor", "ok", True),
        ("outdoor", "ok", True),
    ]


def test_two_sensors_on_one_topic_subscribe_once_and_both_hear_it():
    hub = Hub([settings(name=key, driver="mqtt", topic="t", fields={"temperature_c": key}) for key in "ab"])
    hub.deliver("t", b'{"a":1,"b":2}', False)
    assert (hub.topics(), [reading.value for reading in hub.readings()]) == (["t"], [1, 2])
