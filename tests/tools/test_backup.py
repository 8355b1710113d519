import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from edge.store.database import FILE_NAME, Database
from edge.store.history import History, Source
from tests.support.commands import FIXED_AIR, run, write_config
from tests.support.daemon import Daemon
from tests.support.damage import overwrite, pages_of
from tests.support.waiting import wait_until

PLAIN = f'language = "en"\n[runtime]\nkind = "none"\n{FIXED_AIR}'
FARM = f"""{PLAIN}
[handbook]
folder = "手册"
[[alerts.channels]]
name = "siren"
command = ["./siren.sh"]
"""


def edge(folder, *arguments):
    return run("agri-edge", "--config", folder / "config.toml", *arguments)


def products(folder):
    with closing(sqlite3.connect(folder / "state" / FILE_NAME)) as connection:
        return [product for (product,) in connection.execute("SELECT product FROM records ORDER BY id")]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rewritten(backup, path, /, **members):
    with ZipFile(backup) as old, ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.split(".")[0].replace("-", "_"), old.read(name)))
    return path


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Taken while the daemon runs, and records pour in."""
    folder = tmp_path_factory.mktemp("old")
    (folder / "手册/番茄").mkdir(parents=True)
    (folder / "手册/番茄/吊蔓.md").write_text("# 吊蔓\n每周绕蔓一次。", encoding="utf-8")
    (folder / "web-token").write_text("a-token-for-phones")
    (folder / "siren.sh").touch(0o755)
    with Daemon(folder, FARM) as daemon:
        wait_until(lambda: daemon.call("history")["series"])
        done = threading.Event()

        def pour():
            count = 0
            while not done.is_set():
                daemon.call("record", activity="spraying", product=str(count := count + 1))

        (pouring := threading.Thread(target=pour)).start()
        made = edge(folder, "backup", folder)
        done.set()
        pouring.join()
    assert (made.returncode, made.stderr) == (0, "")
    [path] = folder.glob("*.zip")
    assert (path.stat().st_mode & 0o777, list(folder.glob(".agri*"))) == (0o600, [])
    return path


def test_a_new_board_carries_on_where_the_backup_was_taken(backup, tmp_path):
    assert edge(tmp_path, "restore", backup).returncode == 0
    kept = products(tmp_path)
    assert kept == [str(number) for number in range(1, len(kept) + 1)] != []
    for name in ("config.toml", "web-token", "手册/番茄/吊蔓.md"):
        assert (tmp_path / name).read_bytes() == (backup.parent / name).read_bytes()
    assert ((tmp_path / "siren.sh").stat().st_mode & 0o107, (tmp_path / "web-token").stat().st_mode & 0o107) == (64, 0)
    assert json.loads(edge(tmp_path, "history", "--json").stdout)["series"][0]["maximum"]["value"] == 23.6


def test_what_a_board_already_has_is_replaced_only_when_asked_and_is_kept(backup, tmp_path):
    write_config(tmp_path, PLAIN)
    edge(tmp_path, "record", "feeding", "--product", "its own")
    before = contents(tmp_path)
    refused = edge(tmp_path, "restore", backup, "--with-config")
    assert (refused.returncode, "--force" in refused.stderr, contents(tmp_path)) == (2, True, before)
    assert "--with-config" in edge(tmp_path, "restore", backup, "--force").stdout
    assert (products(tmp_path)[0], (tmp_path / "siren.sh").exists()) == ("1", False)
    edge(tmp_path, "restore", backup, "--force", "--with-config")
    assert "siren" in (tmp_path / "config.toml").read_text(encoding="utf-8")
    assert set(before.values()) <= set(contents(tmp_path).values())


def test_it_is_not_restored_under_a_running_daemon(backup, tmp_path):
    with Daemon(tmp_path, PLAIN) as daemon:
        assert "systemctl stop" in edge(tmp_path, "restore", backup).stderr
        assert daemon.call("records") == []


@pytest.mark.parametrize("days_old", [3, -3])  # the second on a board whose clock is behind
def test_after_an_old_backup_the_grower_is_told_what_is_missing(backup, tmp_path, days_old):
    manifest = json.dumps({"format": 1, "taken_at": time.time() - days_old * 86400, "lost": []})
    write_config(tmp_path, PLAIN)
    edge(tmp_path, "restore", rewritten(backup, tmp_path / "old.zip", backup=manifest))
    with Daemon(tmp_path, PLAIN) as daemon:
        wait_until(lambda: daemon.call("alerts"))
        assert "restored from a backup, so what was recorded after" in daemon.call("alerts")[0]["message"]
        assert "restored from a backup" in edge(tmp_path, "doctor").stdout


def test_a_bad_backup_changes_nothing(backup, tmp_path):
    data, board = backup.read_bytes(), tmp_path / "board"
    (tmp_path / "cut").write_bytes(data[: len(data) // 2])
    with ZipFile(backup) as archive:
        database, place = archive.read(FILE_NAME), archive.getinfo(FILE_NAME).header_offset + 500
    (tmp_path / "flipped").write_bytes(data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :])
    rewritten(backup, tmp_path / "other", backup="[]")
    rewritten(backup, tmp_path / "newer", backup='{"format": 2, "taken_at": 1.0, "lost": []}')
    rewritten(backup, tmp_path / "later", agri_edge=database[:63] + b"\x63" + database[64:])
    rewritten(backup, tmp_path / "damaged", agri_edge=database[:4096] + bytes(4096) + database[8192:])
    board.mkdir()
    write_config(board, PLAIN)
    edge(board, "history")
    before = contents(board)
    for name, cause in {
        "cut": "not a whole backup",
        "flipped": "not a whole backup",
        "other": "not one that `agri-edge backup` wrote",
        "newer": "newer agri-edge",
        "later": "newer agri-edge",
        "damaged": "is damaged",
        "missing": "No such file",
    }.items():
        refused = edge(board, "restore", tmp_path / name, "--with-config")
        assert (refused.returncode > 0, cause in refused.stderr, contents(board)) == (True, True, before), name


def test_a_damaged_database_gives_a_sound_backup_and_says_what_it_lacks(tmp_path):
    write_config(tmp_path, f'{PLAIN}[handbook]\nfolder = "{Path(__file__).parent}"')
    with closing(Database(tmp_path / "state")) as database:
        hours = [(time.time() - 3600 * back, 20) for back in range(200)]
        History(database, 400).back_fill({Source("main", "temperature_c", "air"): hours})
    overwrite(database.path, pages_of(database.path, "history_hours", "leaf")[3])
    made = edge(tmp_path, "backup", tmp_path / "b.zip")
    assert ("some rows could not be read" in made.stderr, "Copy it yourself" in made.stderr) == (True, True)
    assert "there already" in edge(tmp_path, "backup", tmp_path / "b.zip").stderr
    assert "had lost: history" in edge(tmp_path / "new", "restore", tmp_path / "b.zip").stdout
    with closing(Database(tmp_path / "new/state")) as database:
        assert [loss.what for loss in database.losses()] == ["history"]
        assert 184 <= database.query("SELECT count(*) FROM history_hours")[0][0] < 200


def test_the_first_releases_database_is_backed_up_untouched_and_restored_whole(tmp_path):
    released = Path(__file__).parents[1] / "core/released/1.0.0.db"
    (tmp_path / "state").mkdir()
    shutil.copy(released, tmp_path / "state" / FILE_NAME)
    write_config(tmp_path, PLAIN)
    edge(tmp_path, "backup", tmp_path / "b.zip")
    edge(tmp_path / "new", "restore", tmp_path / "b.zip")
    assert (tmp_path / "state" / FILE_NAME).read_bytes() == released.read_bytes()
    assert products(tmp_path / "new") == [None]
