"""The alert that stored data was lost, or that nothing can be stored. There is one for the whole farm. Pure."""

from collections.abc import Sequence
from datetime import datetime

from edge.alerts.finding import STORAGE, Finding
from edge.store.alerts import Member
from edge.store.losses import HISTORY, NOTHING, OF_RECORDS, RESTORED, UNMENDED, Loss
from sensors.reading import Reading

_FAILING_S = 1800.0
_LOST, _FAILING = 1, 2


def finding(losses: Sequence[Loss], failing_s: float, zones: Sequence[str], now: datetime) -> Finding:
    """Every zone's channels hear of it, and it is shown with the first zone."""
    lost = list(dict.fromkeys(loss.what for loss in losses))
    is_failing = failing_s >= _FAILING_S
    level = _FAILING if is_failing else _LOST if lost else 0
    backups = [loss.first_at for loss in losses if loss.what == RESTORED and loss.first_at is not None]
    figures = {
        "lost": [what for what in lost if what not in (NOTHING, RESTORED)],
        "damaged": any(what != RESTORED for what in lost),
        "restored": datetime.fromtimestamp(backups[-1], now.tzinfo) if backups else None,
        "check_records": any(what in OF_RECORDS and what != UNMENDED for what in lost),
        "failing": is_failing,
        "gaps": _gaps(losses, now),
    }
    return Finding(
        STORAGE,
        Reading("", zones[0], "temperature_c", None, None, "missing"),  # no reading is behind it
        level,
        "storage" if level else "storage_over",
        None,
        figures,
        day=len(lost) or None,  # so that each new kind of loss is told of, and a dying flash does not flood the phone
        members=tuple(Member(zone, "", failing=False) for zone in zones),
    )


def _gaps(losses: Sequence[Loss], now: datetime) -> list[datetime]:
    """The first and the last moment of the history's gaps, if every one is known."""
    times = [at for loss in losses if loss.what == HISTORY for at in (loss.first_at, loss.last_at)]
    known = [at for at in times if at is not None]
    return [datetime.fromtimestamp(at(known), now.tzinfo) for at in (min, max)] if times and known == times else []
