"""SQLite does not notice a changed byte inside a row, so each table with a `checksum` column is checked here.

Write to TABLE as usual, and triggers fill the checksum in. Read from the view `intact_TABLE`, which leaves out every
row that no longer matches. A row that another program added has no checksum, and is taken as it is.
"""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence

from edge.store import tables


def checksum(*values: object) -> int:
    return zlib.crc32(repr([each.encode() if isinstance(each, str) else each for each in values]).encode())


def install(connection: sqlite3.Connection, on_damage: Callable[[str, int], None]) -> None:
    """For this connection only. `on_damage` gets the table and rowid of each row that a view leaves out."""

    def intact(table: str, rowid: int, stored: object, *values: object) -> bool:
        if not (matches := stored in (None, checksum(*values))):
            on_damage(table, rowid)
        return matches

    connection.create_function("checksum", -1, checksum)
    connection.create_function("intact", -1, intact)
    for table, names in _sealed(connection).items():
        listed, seal = ", ".join(names), f"UPDATE {table} SET checksum = checksum({_values(names)})"
        # The row is looked up anew. Else, given `WHERE zone = ?`, SQLite hands `intact` that value and not the row's.
        connection.executescript(f"""
            CREATE TEMP VIEW intact_{table} AS SELECT {listed}, rowid AS rowid FROM {table} AS found WHERE (
                SELECT intact('{table}', rowid, checksum, {_values(names)}) FROM {table} WHERE rowid = found.rowid);
            CREATE TEMP TRIGGER seal_{table} AFTER INSERT ON {table} BEGIN {seal} WHERE rowid = new.rowid; END;
            CREATE TEMP TRIGGER reseal_{table} AFTER UPDATE OF {listed} ON {table}
                WHEN old.checksum IS NULL OR old.checksum = checksum({_values(f"old.{name}" for name in names)})
                BEGIN {seal} WHERE rowid = new.rowid; END;
        """)


def seal_all(connection: sqlite3.Connection) -> None:
    """The rows that a migration has left without a checksum."""
    connection.create_function("checksum", -1, checksum)
    for table, names in _sealed(connection).items():
        connection.execute(f"UPDATE {table} SET checksum = checksum({_values(names)}) WHERE checksum IS NULL")


def is_intact(names: Sequence[str], row: Sequence[object]) -> bool:
    if len(row) != len(names):
        return False
    values = dict(zip(names, row, strict=True))
    return values.pop("checksum", None) in (None, checksum(*values.values()))


def _sealed(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Each table that has a checksum, with the columns that it covers."""
    found = tables.columns(connection).items()
    return {table: [name for name in names if name != "checksum"] for table, names in found if "checksum" in names}


def _values(names: Iterable[str]) -> str:
    """Text goes as bytes, since damaged text may not be UTF-8."""
    return ", ".join(f"iif(typeof({name}) = 'text', CAST({name} AS BLOB), {name})" for name in names)
