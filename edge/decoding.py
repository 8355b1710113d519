"""Bytes to text, however an editor or a phone saved them."""

import codecs


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 with its mark, or else the GBK of Chinese Windows. Raises `UnicodeDecodeError`."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030")
