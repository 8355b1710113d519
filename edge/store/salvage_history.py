"""The history's part of a salvage.

Its table is most of the file, and one page in fifteen is the only way to hundreds of others. So what SQLite can no
longer reach is read from the pages themselves, by https://www.sqlite.org/fileformat.html.
"""

import operator
import re
import sqlite3
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from edge.store.connection import rows_until_damage
from edge.store.losses import HISTORY, Loss
from edge.store.packing import SIZES, is_sealed
from edge.store.runs import Run

# For the leaf and the interior pages of a table without rowids: the header's size, and where a cell's record begins.
_LAYOUTS = {0x0A: (8, 2), 0x02: (12, 6)}
# A record of three integers and a blob of 240 or 244 bytes.
_RECORD_HEADER = re.compile(rb"\x06([\x01-\x04\x08\x09]{3})\x83([\x6c\x74])")
_CONSTANTS = {8: 0, 9: 1}  # the types that take no bytes; the others take as many as their number
_INSERT = """INSERT OR IGNORE INTO history_hours VALUES (?1, ?2, ?3, ?4)
    ON CONFLICT (run, hour, source) DO UPDATE SET minutes = ?4 WHERE ?5 AND minutes != ?4"""


def copy(source: sqlite3.Connection, target: sqlite3.Connection, damaged: Path) -> list[Loss]:
    """After the runs and the sources, without which an hour has no meaning."""
    runs = {row[0]: Run(*row[:4]) for row in target.execute("SELECT * FROM history_runs")}
    sources = {source_id for (source_id,) in target.execute("SELECT id FROM history_sources")}
    spans = {run.id: range(run.first_min // 60, run.last_min // 60 + 1) for run in runs.values()}

    def keep(row: Any) -> bool:
        if is_ours := bool(row) and row[1] in spans.get(row[0], ()) and row[2] in sources:
            # A row whose key has changed must not keep out the one that the key belongs to.
            target.execute(_INSERT, (*row, is_sealed(row[:3], row[3])))
        return is_ours

    def keep_in_order(order: str, follows: Callable[[Any, Any], bool]) -> tuple[bool, Any]:
        """Whether the rows came to their end, and the key of the last that was in its place."""
        last = None
        for row in rows_until_damage(source, f"SELECT run, hour, source, minutes FROM history_hours ORDER BY {order}"):
            if not keep(row) or (last and not follows(row[:3], last)):
                return False, last
            last = row[:3]
        return True, last

    is_whole, before = keep_in_order("run, hour, source", operator.gt)
    if is_whole:
        return []
    _, after = keep_in_order("run DESC, hour DESC, source DESC", operator.lt)
    for row in _in_pages(damaged, source.execute("PRAGMA page_size").fetchone()[0]):
        keep(row)
    loss = Loss(HISTORY, "history_hours: some rows could not be read.")
    if not (before and after and before < after):
        return [loss]
    first_at, last_at = sorted(runs[run].unix_s(hour) for run, hour, _ in (before, after))
    return [loss._replace(first_at=first_at, last_at=last_at + 3599)]


def _in_pages(path: Path, page_size: int) -> Iterator[tuple[Any, ...]]:
    with path.open("rb") as file:
        for page in iter(partial(file.read, page_size), b""):
            if len(page) == page_size and page[0] in _LAYOUTS:
                yield from _in_page(page)


def _in_page(page: bytes) -> Iterator[tuple[Any, ...]]:
    header_size, record_at = _LAYOUTS[page[0]]
    cells = min(int.from_bytes(page[3:5], "big"), len(page) // SIZES[0])
    for cell_at in struct.unpack_from(f">{cells}H", page, header_size):
        if not (header := _RECORD_HEADER.match(page, cell_at + record_at)):
            continue
        key, at = [], header.end()
        for kind in header[1]:
            width = 0 if kind in _CONSTANTS else kind
            key.append(_CONSTANTS.get(kind, int.from_bytes(page[at : at + width], "big", signed=True)))
            at += width
        packed = page[at : at + SIZES[header[2] == b"\x74"]]
        if len(packed) == SIZES[0] or is_sealed(tuple(key), packed):
            yield *key, packed
