"""What the logbook and the records cost: python -m benchmarks.logbook"""

import itertools
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from edge.config.load import load
from edge.exchange import Question
from edge.farm import Farm
from tests.support.commands import FIXED_AIR, run
from tests.support.daemon import Daemon

WATERINGS = 20 * 730
QUESTIONS = 120_000  # one every three seconds for four days, which is more than the logbook may hold


def median_us(work: Callable[[], object]) -> float:
    def once() -> float:
        began = time.thread_time()
        work()
        return time.thread_time() - began

    return 1e6 * statistics.median(once() for _ in range(300))


def records(farm: Farm) -> None:
    def costs() -> tuple[float, float]:
        now, question = farm.now(), Question("能浇水吗")
        return median_us(lambda: farm.records.latest("main", "watering", now)), median_us(
            lambda: farm.advisor.ask(question)
        )

    farm.operations.record(activity="watering")
    one = costs()
    with farm.database.transaction() as connection:
        connection.executemany(
            "INSERT INTO records (zone, activity, at, key) VALUES ('main', 'watering', ?, ?)",
            ((time.time() - number * 4320, f"valve-{number}") for number in range(WATERINGS, 0, -1)),
        )
    for name, few, many in zip(("the latest record", "a verdict"), one, costs(), strict=True):
        print(f"{name}: {many:.0f} µs with {WATERINGS} waterings, {many / few:.2f} times that with one")


def flood(farm: Farm) -> None:
    grower, program = Question("能摘了吗", "grower", door="http"), Question("能浇水吗", door="mqtt")
    farm.logbook.reply(grower, farm.advisor.ask(grower))
    reply = farm.advisor.ask(program)
    print(f"holding an entry: {median_us(lambda: farm.logbook.reply(program, reply)):.0f} µs")
    for number in range(QUESTIONS):
        farm.logbook.reply(program, reply)
        if number % 500 == 0:
            farm.logbook.flush()


def export(daemon: Daemon) -> None:
    def peak_mb() -> float:
        lines = Path(f"/proc/{daemon.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024

    daemon.ask("能浇水吗")
    before, began = peak_mb(), time.monotonic()
    lines = run("agri-edge", "--config", daemon.config, "log", "--json", "--kind", "question").stdout.splitlines()
    kept = any('"grower"' in line for line in itertools.islice(lines, 2))
    print(f"exported {len(lines) - 2} entries in {time.monotonic() - began:.0f} s; the grower's is kept: {kept}")
    print(f"the daemon's peak memory rose by {peak_mb() - before:.1f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(folder, f'[runtime]\nkind = "none"\n{FIXED_AIR}')
        with Farm(load(daemon.config)) as farm:
            records(farm)
            flood(farm)
        size_mb = sum(path.stat().st_size for path in Path(folder, "state").iterdir()) / 1e6
        print(f"after {QUESTIONS} questions, state_dir holds {size_mb:.0f} MB")
        with daemon:
            export(daemon)


if __name__ == "__main__":
    main()
