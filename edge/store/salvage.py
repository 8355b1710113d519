"""Copy every row that can still be read from a damaged file into a new one, and say what is missing.

SQLite stops at the first bad page of a table, so the reading is taken up again beyond it.
"""

import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from edge.store import checksums, losses, salvage_history, tables
from edge.store.connection import connect, migrate, rows_until_damage, version_by_tables
from edge.store.losses import Loss
from edge.store.schema import KEPT_TWICE

_LAST_ROWID = 2**40


def salvage(damaged: Path, new: Path) -> list[Loss]:
    """The new file has the schema of the old, and is migrated when it is opened."""
    if shutil.disk_usage(damaged.parent).free < 2 * damaged.stat().st_size:  # or trying would fill the disk
        raise OSError(errno.ENOSPC, "there is no room for a copy")
    with closing(connect(damaged)) as source, closing(connect(new)) as target, target:
        target.execute("BEGIN")
        source.execute("PRAGMA writable_schema = ON")  # overlooks a damaged definition, and a file that is cut short
        if None in rows_until_damage(source, "SELECT 1 FROM sqlite_master LIMIT 1"):
            return [Loss(losses.EVERYTHING, "Nothing in it could be read.")]
        migrate(target, version_by_tables(source))
        lost = [
            losses.in_table(table, "some rows could not be read.")
            for table, names in tables.columns(target).items()
            if table != "history_hours" and not _copy_table(source, target, table, names)
        ]
        lost += salvage_history.copy(source, target, damaged)
    return lost or [Loss(losses.NOTHING, "Every row could be read.")]


def _copy_table(source: sqlite3.Connection, target: sqlite3.Connection, table: str, names: Sequence[str]) -> bool:
    """Whether it is whole. Damage can hide rows with no error, so a second copy is always read too."""
    into = f"INTO {table} VALUES ({', '.join('?' * len(names))})"
    is_intact = checksums.judge(target, table, names)

    def copied(rows: Iterator[Any]) -> int | None:
        """How many, or None if any was damaged."""
        count, is_whole = 0, True
        for row in rows:
            if row is not None and is_intact(row):
                # Damage can make a row seem to have no checksum, so its twin that has one comes first.
                is_sealed = "checksum" in names and row[names.index("checksum")] is not None
                target.execute(f"INSERT OR {'REPLACE' if is_sealed else 'IGNORE'} {into}", row)
                count += 1
            else:
                is_whole = False
        return count if is_whole else None

    counts = [copied(_by_rowid(source, table, is_intact))]
    if table in KEPT_TWICE and "checksum" in names:
        counts.append(copied(rows_until_damage(source, f"SELECT * FROM {table} INDEXED BY {table}_copy")))
    return target.execute(f"SELECT count(*) FROM {table}").fetchone()[0] in counts


def _by_rowid(source: sqlite3.Connection, table: str, is_intact: Callable[[Sequence[object]], bool]) -> Iterator[Any]:
    """In order, with None for damage. Over damage the steps lengthen, and beyond it they go back and start short."""
    query = f"SELECT rowid, * FROM {table} NOT INDEXED WHERE rowid > ? ORDER BY rowid LIMIT 1"
    after, skipped = -1, 0
    while after < _LAST_ROWID:
        leap = skipped // 16
        rows = list(rows_until_damage(source, query, after + leap))
        if rows and not (rows[0] and rows[0][0] > after and is_intact(rows[0][1:])):
            yield None
            after, skipped = after + leap + 1, skipped + leap + 1
        elif leap:
            skipped = 0
        elif rows:
            yield rows[0][1:]
            after, skipped = rows[0][0], 0
        else:
            return
