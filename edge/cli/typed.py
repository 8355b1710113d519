"""Text as a terminal sends it, whatever its encoding."""

import re

from edge.decoding import decode
from edge.errors import UsageError

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def typed(argument: str) -> str:
    """An argument from a terminal that is set to GBK reaches Python as escaped bytes."""
    return text_of(argument.encode("utf-8", "surrogateescape")) if _ESCAPED_BYTE.search(argument) else argument


def text_of(data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError:
        raise UsageError("bad_encoding", "That is not UTF-8, UTF-16 or GBK text. Send it as UTF-8.") from None
