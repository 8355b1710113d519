"""A time as people type it after `--since` or `--until`."""

import re
from datetime import datetime

from edge.errors import UsageError

_LONGEST_S = 36500 * 86400
_AGO = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?(m|h|d)")
_UNITS_S = {"m": 60, "h": 3600, "d": 86400}


def moment(option: str, given: object, now: datetime) -> float:
    """In Unix time."""
    text = str(given).strip()
    try:
        if ago := _AGO.fullmatch(text.lower()):
            at = now.timestamp() - float(ago[1]) * _UNITS_S[ago[2]]
        else:
            written = datetime.fromisoformat(re.sub("Z$", "+00:00", text))
            at = written.replace(tzinfo=written.tzinfo or now.tzinfo).timestamp()
        if abs(now.timestamp() - at) <= _LONGEST_S:
            return at
    except (ValueError, OverflowError):
        pass
    raise UsageError(
        "bad_request",
        f'--{option} "{text[:40]}": not a time within a century of now. '
        "Say how long ago (90m, 24h, 7d) or give a date (2027-01-08, 2027-01-08T18:00).",
    )
