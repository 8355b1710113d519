import pytest

from edge.config.schema import RuntimeSettings
from edge.errors import ModelError
from edge.genie.sdk import find_executable, find_library, find_sdks, loader_environment

TARGET = "aarch64-oe-linux-gcc11.2"


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch):
    for name in ("PATH", "LD_LIBRARY_PATH", "ADSP_LIBRARY_PATH", "QAIRT_SDK_ROOT", "QNN_SDK_ROOT"):
        monkeypatch.setenv(name, "")


def unzip(sdk):
    for target in ("aarch64-android", TARGET):
        for file in (sdk / "bin" / target / "genie-t2t-run", sdk / "lib" / target / "libGenie.so"):
            file.parent.mkdir(parents=True)
            file.touch(0o755)
    (sdk / "lib/hexagon-v73/unsigned").mkdir(parents=True)
    return sdk


def test_an_sdk_gives_program_library_and_loader_paths(tmp_path, monkeypatch):
    monkeypatch.setenv("ADSP_LIBRARY_PATH", "/a;/b")
    settings = RuntimeSettings(sdk=unzip(tmp_path))
    assert find_executable(settings) == tmp_path / "bin" / TARGET / "genie-t2t-run"
    assert find_library(settings) == tmp_path / "lib" / TARGET / "libGenie.so"
    environment = loader_environment(settings, tmp_path / "wrapper")
    assert environment["LD_LIBRARY_PATH"] == f"{tmp_path}/lib/{TARGET}"
    assert environment["ADSP_LIBRARY_PATH"] == f"{tmp_path}/lib/hexagon-v73/unsigned;/a;/b"


def test_a_program_on_path_brings_its_own_sdk(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(unzip(tmp_path) / "bin" / TARGET))
    environment = loader_environment(RuntimeSettings(), find_executable(RuntimeSettings()))
    assert environment["LD_LIBRARY_PATH"] == f"{tmp_path}/lib/{TARGET}"


def test_installed_sdks_come_best_first(tmp_path):
    for name in ("2.9.0", "current", "2.41.0"):
        unzip(tmp_path / name)
    (tmp_path / "downloads").mkdir()
    assert [sdk.name for sdk in find_sdks([tmp_path, tmp_path / "absent"])] == ["current", "2.41.0", "2.9.0"]


@pytest.mark.parametrize(
    ("find", "keys", "remedy"),
    [
        (find_executable, {}, "runtime.sdk"),
        (find_executable, {"sdk": "/absent"}, 'runtime.sdk = "/absent"'),
        (find_executable, {"executable": "/absent"}, 'runtime.executable = "/absent"'),
        (find_executable, {"executable": __file__}, "chmod +x"),
        (find_library, {"library": "/absent"}, 'runtime.library = "/absent"'),
    ],
)
def test_what_is_missing_is_named(find, keys, remedy):
    with pytest.raises(ModelError) as caught:
        find(RuntimeSettings(**keys))
    assert remedy in caught.value.message
