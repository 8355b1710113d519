import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.support.wheelhouse import CHECKOUT

METADATA = """\
Name: app
Requires-Dist: Other.Name>=1
Requires-Dist: tomli>=2; python_version < '3.11'
Requires-Dist: arm-only; platform_machine == 'aarch64'
Requires-Dist: colorama; platform_system == 'Windows'
Requires-Dist: numpy; extra == 'cpu'
"""


@pytest.mark.parametrize(
    ("python", "arch", "unmet"), [("3.10", "aarch64", ["arm-only", "tomli>=2"]), ("3.12", "x86_64", [])]
)
def test_markers_are_read_as_the_board_would(tmp_path, python, arch, unmet):
    for name, metadata in (("app", METADATA), ("other_name", "Name: other-name\n")):
        with ZipFile(tmp_path / f"{name}-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}-1.dist-info/METADATA", metadata)
    command = [sys.executable, CHECKOUT / "scripts/lib/unmet.py", tmp_path, python, arch]
    assert subprocess.check_output(command, text=True).split() == unmet


def test_a_folder_of_other_things_is_not_taken_over(tmp_path):
    (tmp_path / "precious-1-py3-none-any.whl").touch()
    done = subprocess.run([CHECKOUT / "scripts/build-wheelhouse", tmp_path], capture_output=True, text=True)
    assert (done.returncode, len(list(tmp_path.iterdir()))) == (2, 1)
    assert "not a wheelhouse" in done.stderr
