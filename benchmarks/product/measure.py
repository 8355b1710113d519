"""Interleaved medians, and the rows of the report."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Result:
    what: str
    measured: str
    target: str = ""
    met: bool | None = None


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command_seconds(*command: object, **options: Any) -> float:
    return seconds(lambda: subprocess.run([*map(str, command)], check=True, capture_output=True, **options))


def medians(trials: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each round starts with a different trial, so that drift and order fall on all alike."""
    names = list(trials)
    times: dict[str, list[float]] = {name: [] for name in names}
    for turn in range(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            times[name].append(trials[name]())
    return {name: statistics.median(each) for name, each in times.items()}


def at_most(what: str, ours_s: float, baseline_s: float, ratio: float) -> Result:
    measured = f"{ours_s / baseline_s:.2f}x ({duration(ours_s)} against {duration(baseline_s)})"
    return Result(what, measured, f"<= {ratio}x", ours_s <= ratio * baseline_s)


def duration(time_s: float) -> str:
    return f"{time_s:.2f} s" if time_s >= 1 else f"{time_s * 1000:.1f} ms"
