"""Where Genie's program and library are, and the loader paths that they need.

An SDK is Qualcomm's unzipped QAIRT: bin/<target>, lib/<target> and lib/hexagon-v73/unsigned. A packaged install lies
on the system's own paths and needs nothing from here. Failures are `ModelError` with the code `no_genie`.
"""

import os
import platform
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from edge.config.schema import RuntimeSettings
from edge.errors import ModelError

PROGRAM = "genie-t2t-run"
LIBRARY = "libGenie.so"
_BOARD_TARGETS = ("aarch64-oe-linux-gcc11.2", "aarch64-oe-linux*", "aarch64-ubuntu*")
_DSP_LIBRARIES = "lib/hexagon-v73/unsigned"
_SDK_ROOTS = (Path("/opt/qairt"), Path("/opt/qcom/aistack/qairt"))


def find_executable(settings: RuntimeSettings) -> Path:
    """runtime.executable, else the SDK's, else the one on PATH."""
    if settings.executable:
        named = settings.executable
        path = named if named.parent.parts or os.access(named, os.F_OK) else Path(shutil.which(named) or named)
    elif settings.sdk:
        path = _in_sdk(settings.sdk, "bin", PROGRAM)
    elif found := shutil.which(PROGRAM):
        path = Path(found)
    else:
        raise _missing(f"{PROGRAM} is not on PATH.")
    if not os.access(path, os.F_OK):
        raise ModelError("no_genie", f'runtime.executable = "{path}": no such file. Set it to the SDK\'s {PROGRAM}.')
    if not os.access(path, os.X_OK):
        raise ModelError("no_genie", f"{path} is not executable, as happens on unzipping. Run: chmod +x {path}")
    return path.absolute()


def find_library(settings: RuntimeSettings) -> Path:
    """runtime.library, else the SDK's, else the one on LD_LIBRARY_PATH or in the system's folders."""
    if settings.library:
        if not os.access(settings.library, os.R_OK):
            problem = f'runtime.library = "{settings.library}": missing or unreadable.'
            raise ModelError("no_genie", f"{problem} Set it to the SDK's {LIBRARY}.")
        return settings.library.absolute()
    if settings.sdk:
        return _in_sdk(settings.sdk, "lib", LIBRARY).absolute()
    system = ("/usr/local/lib", f"/usr/lib/{platform.machine()}-linux-gnu", "/usr/lib")
    for folder in (*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *system):
        if folder and os.access(Path(folder, LIBRARY), os.R_OK):
            return Path(folder, LIBRARY).absolute()
    raise _missing(f"{LIBRARY} is not installed.")


def loader_environment(settings: RuntimeSettings, file: Path) -> dict[str, str]:
    """The whole environment for a process that runs or loads `file`. Its own SDK comes first, so installs never mix."""
    environment = dict(os.environ)

    def put_first(variable: str, folder: Path, separator: str = ":") -> None:
        inherited = environment.get(variable, "").split(separator)
        environment[variable] = separator.join(dict.fromkeys(filter(None, [str(folder), *inherited])))

    target = file.resolve().parent
    sdk = settings.sdk.absolute() if settings.sdk else target.parent.parent
    if settings.sdk or os.access(sdk / _DSP_LIBRARIES, os.F_OK):
        libraries = sdk / "lib" / target.name
        if not os.access(libraries, os.F_OK):
            libraries = _first(sdk, "lib", "") or sdk / "lib" / _BOARD_TARGETS[0]
        put_first("LD_LIBRARY_PATH", libraries)
        put_first("ADSP_LIBRARY_PATH", sdk / _DSP_LIBRARIES, ";")
    elif file.name.startswith(LIBRARY):
        put_first("LD_LIBRARY_PATH", target)  # Genie opens its QNN neighbours by bare name
    return environment


def find_sdks(roots: Iterable[Path] = _SDK_ROOTS) -> list[Path]:
    """Installed SDKs, best first: the one that Qualcomm's setup script names, then `current`, then the newest."""
    named = [Path(value) for name in ("QAIRT_SDK_ROOT", "QNN_SDK_ROOT") if (value := os.environ.get(name))]
    unzipped = [folder for root in roots for folder in (root, *root.glob("*"))]
    unzipped.sort(key=lambda sdk: (sdk.name == "current", [*map(int, re.findall(r"\d+", sdk.name))]), reverse=True)
    return [
        sdk for sdk in dict.fromkeys(named + unzipped) if _first(sdk, "bin", PROGRAM) or _first(sdk, "lib", LIBRARY)
    ]


def _first(sdk: Path, kind: str, name: str) -> Path | None:
    """An SDK holds a build for each of several targets. Take this machine's, or else the board's."""
    native = ("x86_64-linux*",) if platform.machine() == "x86_64" else ()
    if not os.access(sdk / kind, os.R_OK):
        return None
    builds = (folder / name for target in native + _BOARD_TARGETS for folder in sorted((sdk / kind).glob(target)))
    return next((path for path in builds if os.access(path, os.F_OK)), None)


def _in_sdk(sdk: Path, kind: str, name: str) -> Path:
    if found := _first(sdk, kind, name):
        return found
    raise _missing(f'runtime.sdk = "{sdk}": {kind}/{_BOARD_TARGETS[0]}/{name} is missing or unreadable there.')


def _missing(problem: str) -> ModelError:
    example = next(iter(find_sdks()), "/opt/qairt/<version>")
    return ModelError(
        "no_genie",
        f"{problem} Set runtime.sdk to the QAIRT SDK's folder, such as {example}. "
        "Away from the board, try agri-ask --demo.",
    )
