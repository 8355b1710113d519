"""A farm of 8 zones and 30 sensors against one of 80 and 300, side by side: CPU time, and the smaller one's memory."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.product.farms import Plan, Running, running
from benchmarks.product.measure import Result, interleaved, ratio
from benchmarks.product.service import QUESTIONS, memory

SMALL, LARGE = Plan(zones=8, sensors=30, days=46), Plan(zones=80, sensors=300, days=46)  # all the nights that count
_VERDICTS_AT_ONCE = 5
_TIMER_S = 60  # of the retained readings, so that idling for whole turns of it takes in every zone alike


def scale(folder: Path, idle_s: float = 2 * _TIMER_S) -> Iterator[Result]:
    SMALL.furnish(folder / "small")
    LARGE.furnish(folder / "large")
    with running(SMALL, folder / "small") as small, running(LARGE, folder / "large") as large:

        def compared(
            what: str, work: Callable[[Running], object], rounds: int, at_most: float, each: int = 1
        ) -> Result:
            trials = {"small": partial(_cpu_s, small, work, each), "large": partial(_cpu_s, large, work, each)}
            times = interleaved(trials, rounds + 1)  # the first round compiles patterns
            return ratio(f"80 zones against 8, CPU: {what}", times["large"][1:], times["small"][1:], at_most)

        yield compared(
            "one zone's verdict", lambda farm: farm.ask(QUESTIONS[0], zone="house1"), 40, 1.5, _VERDICTS_AT_ONCE
        )
        yield compared("a verdict for every zone", lambda farm: farm.ask(QUESTIONS[0]), 9, 12)
        yield compared("what needs doing today", lambda farm: farm.ask("今天要做什么"), 5, 12)
        yield compared("last night's low in every zone", lambda farm: farm.ask("昨晚最低多少度"), 9, 12)
        yield compared("all that /api/zones gives", lambda farm: farm.daemon.call("overview"), 5, 12)

        began_s = [farm.cpu_s() for farm in (small, large)]
        time.sleep(idle_s)
        small_pct, large_pct = (
            100 * (farm.cpu_s() - at) / idle_s for farm, at in zip((small, large), began_s, strict=True)
        )
        measured = f"{large_pct / small_pct:.2f}x; {large_pct:.2f}% of a core against {small_pct:.2f}%"
        yield Result("80 zones against 8, CPU: idling", measured, "<= 12x", large_pct <= 12 * small_pct)
        yield Result("daemon memory, 80 zones", f"{large.resident_mb():.1f} MB")

        def ask(question: str, **fields: str) -> None:
            count = int(fields["id"])  # every seventh is about the whole farm
            small.ask(question, **fields, **({"zone": f"house{count % SMALL.zones + 1}"} if count % 7 else {}))

        yield memory("daemon memory, 8 zones", ask, small.daemon, 1000)


def _cpu_s(farm: Running, work: Callable[[Running], object], times: int) -> float:
    began_s = farm.cpu_s()
    for _ in range(times):
        work(farm)
    return (farm.cpu_s() - began_s) / times
