"""Answers that need the model, against the bare recipe: genie-t2t-run with the same prompt and the same config."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.product.measure import Result, at_most, command_seconds, duration, medians, seconds
from edge.config.load import load
from edge.config.schema import RuntimeSettings
from edge.genie.sdk import find_executable, loader_environment
from tests.support import genie
from tests.support.commands import BIN, FIXED_AIR, run, write_config
from tests.support.daemon import Daemon

QUESTION = "请详细介绍一下量子计算"
SIMULATED_LOAD_S = 3
CYCLE = ["量子", "计算", "是一", "种新", "的技", "术。", "它利", "用了", "叠加", "态和", "纠缠", "态。"]


def emulated(pieces: list[str], loop_to: int | None = None) -> RuntimeSettings:
    bundle = genie.scripted_bundle(pieces, loop_to)
    return RuntimeSettings(bundle=bundle, executable=genie.executable(), library=genie.library())


def hundred_tokens() -> list[str]:
    return [chr(0x4E00 + 7 * index) + ("。" if index % 10 == 9 else chr(0x6000 + index)) for index in range(100)]


def config_text(settings: RuntimeSettings, kind: str, max_tokens: int) -> str:
    keys = settings.model_dump(mode="json", exclude_none=True) | {"kind": kind, "max_tokens": max_tokens}
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    return f'[runtime]\n{lines}[prompt]\ntemplate = "basic"\n{FIXED_AIR}'


class Recipe:
    def __init__(self, folder: Path, text: str) -> None:
        folder.mkdir()
        self.config = write_config(folder, text)
        self._settings, self._folder = load(self.config).runtime, folder
        (folder / "genie.json").write_text(run("agri-edge", "--config", self.config, "genie-config").stdout, "utf-8")
        prompt = run("agri-ask", "--config", self.config, "--show-prompt", QUESTION).stdout
        (folder / "prompt").write_text(prompt, "utf-8")

    def seconds(self, *before: str) -> float:
        program = find_executable(self._settings)
        flags = ("-c", self._folder / "genie.json", "--prompt_file", self._folder / "prompt")
        environment = loader_environment(self._settings, program)
        return command_seconds(*before, program, *flags, env=environment, cwd=self._settings.bundle)


def answers(folder: Path, settings: RuntimeSettings, rounds: int, *, simulate_load: bool) -> Iterator[Result]:
    def through_daemon(kind: str) -> float:
        # Started afresh each time, since a resident model must leave the NPU to the other trials.
        with Daemon(folder / kind, config_text(settings, kind, 100)) as daemon:
            with suppress(InterruptedError):
                daemon.ask(QUESTION, _hang_up)  # by its first words, the model is loaded
            time.sleep(1)  # or the next question would be charged for the end of that one
            return seconds(lambda: _answered(daemon.ask(QUESTION)))

    recipe = Recipe(folder / "recipe", config_text(settings, "genie-cli", 100))
    trials = {
        "bare": recipe.seconds,
        "cli": lambda: through_daemon("genie-cli"),
        "lib": lambda: through_daemon("genie-lib"),
    }
    if simulate_load:
        trials["slow"] = lambda: recipe.seconds("sh", "-c", f'sleep {SIMULATED_LOAD_S}; exec "$@"', "sh")
    times = medians(trials, rounds)
    yield at_most("100 tokens through the daemon, genie-cli", times["cli"], times["bare"], 1.1)
    yield at_most("100 tokens through the daemon, genie-lib", times["lib"], times["bare"], 1.0)
    if simulate_load:
        yield at_most(f"  with a SIMULATED {SIMULATED_LOAD_S} s model load", times["lib"], times["slow"], 1.0)


def looping(folder: Path, rounds: int) -> Iterator[Result]:
    recipe = Recipe(folder / "looping", config_text(emulated(CYCLE, 0), "genie-cli", 256))
    trials = {
        "bare": recipe.seconds,
        "ours": lambda: command_seconds(BIN / "agri-ask", "--config", recipe.config, QUESTION),
    }
    bare, ours = medians(trials, rounds).values()
    measured = f"{bare / ours:.1f}x ({duration(ours)} against {duration(bare)})"
    yield Result("a looping answer, agri-ask with no daemon", measured, ">= 5x sooner", bare >= 5 * ours)


def _hang_up(text: str) -> None:
    raise InterruptedError


def _answered(reply: dict[str, object]) -> None:
    if reply["source"] != "model" or reply["stop_reason"] not in ("complete", "length"):
        sys.exit(f"The model did not give a whole answer, so there is nothing to time: {reply}")
