"""What bad flash does to a database that is not open."""

import sqlite3
from contextlib import closing

PAGE = 4096


def pages_of(path, name, kind=None):
    """The pages of a table or an index, in the order of its keys. `kind` is "leaf" or "internal"."""
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = coalesce(?, pagetype) ORDER BY path"
        return [page for (page,) in connection.execute(query, (name, kind))]


def overwrite(path, page, data=bytes(PAGE)):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(data)


def flip(path, offset, bits):
    data = bytearray(path.read_bytes())
    data[offset] ^= bits
    path.write_bytes(data)


def change(path, name, old, new):
    """The first of these bytes in a table."""
    data = path.read_bytes()
    for page in pages_of(path, name):
        if old in (content := data[(page - 1) * PAGE : page * PAGE]):
            return overwrite(path, page, content.replace(old, new, 1))
    raise AssertionError(f"{old} is not in {name}")
