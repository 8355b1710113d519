import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.commands import FIXED_AIR, write_config

ROOT = Path(__file__).parents[2]


def test_the_wheel_answers_without_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site := tmp_path / "site")
    program = "import edge.cli.ask, edge.paths; print(edge.paths.data_dir('genie_configs')); edge.cli.ask.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "--config", write_config(tmp_path, FIXED_AIR), "--no-model", "现在多少度"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout == f"{site}/edge/genie_configs\n现在温度23.6°C。\n"
