"""CSV that Excel opens rightly, and in which no text can be taken for a formula."""

import codecs
import csv
import io
from collections.abc import Iterable

from edge.cli.table import harmless

MARK = codecs.BOM_UTF8  # goes first; without it, Excel reads Chinese in the system's code page


def lines(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = "\n".join(map(harmless, value.split("\n")))
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
