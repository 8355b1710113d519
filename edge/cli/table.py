"""Tables for a terminal, where a Chinese character takes two columns."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Collection[str] = ()) -> str:
    """`right` names the columns that are aligned to the right. None is shown as a dash."""
    lines = [[_text(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, name: str, columns: int) -> str:
        padding = " " * (columns - width(cell))
        return padding + cell if name in right else cell + padding

    return "\n".join("  ".join(map(padded, line, header, widths)).rstrip() for line in lines)


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def harmless(text: str) -> str:
    """Control characters would move the cursor, and direction marks would turn the text around them back to front."""
    return _UNSAFE.sub(" ", text)


def _text(cell: object) -> str:
    return "-" if cell is None else harmless(str(cell))
