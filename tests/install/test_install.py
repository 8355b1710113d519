"""scripts/install, with real venvs and the real daemon, in a folder that stands for /.

Only what needs root or a running systemd is replaced. scripts/check-systemd runs it with nothing replaced.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import wheelhouse as wheelhouses
from tests.support.commands import FIXED_AIR, write_config

SCRIPTS = wheelhouses.CHECKOUT / "scripts"
WITHOUT_ROOT = r"""
root=$1
source "$2"
set_paths "$root"
check_machine() { :; }
open_devices() { :; }
chgrp() { :; }
journalctl() { cat "$root/log"; }
as_service() { "$@"; }
systemd-sysusers() { [[ -f $1 ]]; }
usermod() { echo "$*" >>"$root/users"; }
systemctl() {
    case $1 in
    is-active) [[ -S ${config%/*}/agri.sock ]] ;;
    stop | disable)
        ! systemctl is-active || kill "$(cat "$root/pid")"
        while systemctl is-active; do sleep 0.05; done
        ;;
    restart)
        rm -f "$root/log"
        "$home/current/bin/agri-edge" --config "$config" serve >"$root/log" 2>&1 &
        echo $! >"$root/pid"
        until grep -qs "is ready" "$root/log"; do kill -0 $! 2>/dev/null || return 1; sleep 0.05; done
        ;;
    esac
}
main "${@:3}"
"""


class Board:
    def __init__(self, root):
        self.root, self.home, self.etc = root, root / "opt/agri-edge", root / "etc/agri-edge"
        self.etc.mkdir(parents=True)
        self.config = write_config(self.etc, f'[runtime]\nkind = "none"\n{FIXED_AIR}')

    def install(self, *arguments, script=SCRIPTS / "install", python=sys.executable):
        env = os.environ | {"PYTHON": str(python), "SUDO_USER": "grower"}
        command = ["bash", "-c", WITHOUT_ROOT, "test", self.root, script, *arguments]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8")

    def run(self, command, *arguments):
        program = self.root / "usr/local/bin" / command
        return subprocess.check_output([program, "--config", self.config, *arguments], encoding="utf-8")

    def state(self):
        """Which releases there are, whether one is running, and what must never be lost."""
        with closing(sqlite3.connect(self.etc / "state/agri-edge.db")) as database:
            data = [database.execute(sql).fetchall() for sql in ("PRAGMA user_version", "SELECT * FROM records")]
        return list(self.home.glob("releases/*")), (self.etc / "agri.sock").exists(), (self.config.read_text(), data)


@pytest.fixture
def board(tmp_path):
    board = Board(tmp_path)
    yield board
    board.install("--uninstall")


def test_install_upgrade_and_uninstall(board, tmp_path):
    good = wheelhouses.from_this_venv(tmp_path / "usb stick")
    done = board.install(script=good / "install")
    assert done.returncode == 0, done.stderr
    assert "23.6" in board.run("agri-ask", "现在温度多少")
    assert "-aG agri-edge grower" in (tmp_path / "users").read_text()
    assert board.config.stat().st_mode & 0o777 == 0o640
    board.run("agri-edge", "record", "watering")
    before = board.state()

    broken = wheelhouses.with_a_broken_daemon(good, tmp_path / "broken")
    done = board.install("--wheelhouse", broken)
    assert (done.returncode, board.state()) == (1, before)
    assert "This release is broken." in done.stderr

    next(broken.glob("pydantic_core-*")).unlink()
    done = board.install("--wheelhouse", broken)
    assert (done.returncode, board.state()) == (1, before)
    assert "Build and copy it again" in done.stderr

    assert board.install(f"--wheelhouse={good}").returncode == 0
    shutil.rmtree(good)  # nothing may depend on the stick
    (release,), running, kept = board.state()
    assert (release in before[0], running, kept) == (False, True, before[2])
    assert "23.6" in board.run("agri-ask", "现在温度多少")

    assert board.install("--uninstall").returncode == 0
    assert board.state() == ([], False, before[2])
    assert not board.home.exists()
    for folder in ("usr/local/bin", "etc/systemd/system", "etc/sysusers.d", "etc/udev/rules.d"):
        assert not list((tmp_path / folder).iterdir())


@pytest.mark.parametrize(
    ("arguments", "python", "said"),
    [
        (["--purge"], sys.executable, "Cannot understand: --purge"),
        (["--wheelhouse"], sys.executable, "Cannot understand: --wheelhouse"),
        (["--wheelhouse", "no such folder"], sys.executable, "no such folder should hold one agri_edge"),
        ([], "python2.5", "python2.5 is not Python 3.10 or later"),
    ],
)
def test_bad_usage_changes_nothing(board, arguments, python, said):
    done = board.install(*arguments, python=python)
    assert (done.returncode, board.home.exists()) == (2, False)
    assert said in done.stderr


def test_uninstalling_leaves_what_is_not_ours(board):
    others = [board.home / "README.md", board.root / "usr/local/bin/agri-ask"]
    for file in others:
        file.parent.mkdir(parents=True)
        file.touch()
    assert board.install("--uninstall").returncode == 0
    assert all(file.exists() for file in others)
