"""unmet.py FOLDER PYTHON ARCH: print what the wheels in FOLDER need on that target, and FOLDER lacks.

`pip download --python-version` picks wheels for the target but reads environment markers as its own Python would.
Left to itself, it omits tomli from a wheelhouse for 3.10, and nobody finds out until the board is in a field.
"""

import sys
from email import message_from_bytes
from pathlib import Path
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename


def requirements(wheel: Path) -> list[Requirement]:
    with ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.partition("/")[2] == "METADATA")
        return [Requirement(line) for line in message_from_bytes(archive.read(name)).get_all("Requires-Dist", [])]


def unmet(folder: Path, python: str, arch: str) -> set[str]:
    target = {
        "python_version": python,
        "python_full_version": f"{python}.0",
        "platform_machine": arch,
        "platform_system": "Linux",
        "sys_platform": "linux",
        "extra": "",
    }
    wheels = {parse_wheel_filename(wheel.name)[0]: wheel for wheel in folder.glob("*.whl")}
    return {
        f"{needed.name}{needed.specifier}"
        for wheel in wheels.values()
        for needed in requirements(wheel)
        if canonicalize_name(needed.name) not in wheels and (not needed.marker or needed.marker.evaluate(target))
    }


if __name__ == "__main__":
    print("\n".join(sorted(unmet(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))))
