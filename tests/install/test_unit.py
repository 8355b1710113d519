"""The files in systemd/, as systemd's own tools read them."""

import configparser
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edge import paths
from edge.errors import ConfigError
from edge.store.connection import NewerSchemaError

FILES = paths.data_dir("systemd")
UNIT = FILES / "agri-edge.service"


def tool(name, *arguments):
    if not shutil.which(name) and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *arguments], capture_output=True, text=True)


@pytest.fixture
def service():
    unit = configparser.ConfigParser()
    unit.read(UNIT)
    return unit["Service"]


def test_systemd_accepts_every_line(tmp_path):
    here = tmp_path / UNIT.name  # it also checks that the program exists
    here.write_text(UNIT.read_text().replace("/opt/agri-edge/current/bin", str(Path(sys.executable).parent)))
    done = tool("systemd-analyze", "verify", here)
    assert done.returncode == 0, done.stderr
    assert UNIT.name not in done.stderr  # an unknown key is only a warning


def test_the_user_is_unprivileged_and_in_the_groups_that_udev_gives_the_devices(tmp_path, service):
    (tmp_path / "etc").mkdir()
    lines = (FILES / "agri-edge.sysusers").read_text().splitlines()
    done = tool("systemd-sysusers", "--root", tmp_path, "--inline", *(line for line in lines if line[:1].isalpha()))
    assert done.returncode == 0, done.stderr
    name, _, uid, *_, shell = (tmp_path / "etc/passwd").read_text().strip().split(":")
    assert (name, int(uid) > 0, Path(shell).name) == (service["User"], True, "nologin")
    joined = {line.split(":")[0] for line in (tmp_path / "etc/group").read_text().splitlines() if line.endswith(name)}
    given = {part.split('"')[0] for part in (FILES / "agri-edge.rules").read_text().split('GROUP="')[1:]}
    assert given
    assert given <= joined


def test_the_unit_agrees_with_the_code(service):
    assert Path("/run", service["RuntimeDirectory"]) == paths.SYSTEM_SOCKET.parent
    assert Path("/var/lib", service["StateDirectory"]) == paths.SYSTEM_STATE
    assert f"--config {paths.SYSTEM_CONFIG} serve" in service["ExecStart"]
    assert int(service["RestartPreventExitStatus"]) == ConfigError.exit_status == NewerSchemaError.exit_status


@pytest.mark.parametrize("key", ["PrivateDevices", "DeviceAllow", "DevicePolicy", "ProtectClock"])
def test_no_setting_hides_the_devices(service, key):
    assert key not in service
