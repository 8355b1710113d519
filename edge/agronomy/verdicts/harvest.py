"""May the crop be picked? Only by the intervals that the grower has recorded, and never for want of a record."""

from edge.agronomy.elapsed import hours_between
from edge.agronomy.records import of_unknown_interval, still_running
from edge.agronomy.situation import Situation
from edge.agronomy.verdicts.verdict import Verdict, reason, verdict

_MOST_LISTED = 3


def harvest(situation: Situation) -> Verdict:
    sprayings, now = situation.sprayings, situation.now
    if not situation.clock_is_set:
        return verdict("unknown", "pick_unknown", [reason("clock_unset")], "set_clock")
    running = [
        reason("interval_running", record=each, left_h=hours_between(now, each.pick_from))
        for each in still_running(sprayings, now)[:_MOST_LISTED]
        if each.pick_from
    ]
    # However long ago the last one was, there is no figure to say that its interval is over.
    unknown = of_unknown_interval(sprayings, now) or [each for each in sprayings[:1] if not each.pick_from]
    doubts = [*(reason("interval_unknown", record=each) for each in unknown[:_MOST_LISTED]), *situation.record_doubts]
    if running:
        return verdict("wait", "pick_wait", [*running, *doubts], "read_the_label" if doubts else "pick_later")
    if doubts or not sprayings:
        return verdict("check", "pick_check", doubts or [reason("no_spraying_recorded")], "read_the_label")
    last = max(sprayings, key=lambda each: (each.pick_from or each.at).timestamp())
    return verdict("go", "pick_go", [reason("interval_over", record=last)], "pick_unless_sprayed")
