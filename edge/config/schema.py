"""What a config may hold. Every key here is public and stays for ever."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from edge import paths
from edge.exchange import Language
from sensors.settings import SensorSettings

Port = Annotated[int, Field(ge=1, le=65535)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class RuntimeSettings(Table):
    kind: Literal["genie-cli", "genie-lib", "cpu", "server", "none"] = "genie-cli"
    bundle: Path = Path("/opt/models/qwen2.5-7b-instruct")
    sdk: Path | None = None
    executable: Path | None = None
    library: Path | None = None
    model: str | None = None
    url: str | None = None
    max_tokens: int = Field(256, ge=1, le=32768)
    timeout_s: float = Field(90, gt=0, le=3600)


class Sampler(Table):
    seed: int = Field(42, ge=0, le=2**31 - 1)
    temp: float = Field(0.6, ge=0, le=2)
    top_k: int = Field(30, ge=1, le=10_000)
    top_p: float = Field(0.85, gt=0, le=1)


class PromptSettings(Table):
    template: str = "advisor"


class MqttSettings(Table):
    host: str = "localhost"
    port: Port = 1883
    base_topic: str = "agri"
    client_id: str | None = None
    protocol: Literal["5", "3.1.1"] = "5"
    username: str | None = None
    password_file: Path | None = None
    tls: bool = False
    ca_file: Path | None = None
    readings_every_s: float = Field(60, gt=0, le=86400)
    home_assistant: bool = True


class WebSettings(Table):
    host: str = "127.0.0.1"
    port: Port = 8080
    token_file: Path | None = None


class Site(Table):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    timezone: str | None = None
    elevation_m: float = Field(0, ge=-500, le=6000)


class Zone(Table):
    name: str = "main"
    crop: str | None = None
    structure: Literal["greenhouse", "tunnel", "field"] = "greenhouse"
    soil: str | None = None
    thresholds: dict[str, Any] = {}


class HistorySettings(Table):
    keep_days: int = Field(400, ge=2, le=36500)


class Webhook(Table):
    url: str
    body: str | None = None
    content_type: str = "application/json"


class AlertSettings(Table):
    enabled: bool = True
    webhook: Webhook | None = None


class Config(Table):
    state_dir: Path = paths.SYSTEM_STATE
    socket: Path = paths.SYSTEM_SOCKET
    language: Language = "zh"
    queue_size: int = Field(16, ge=1, le=1000)
    runtime: RuntimeSettings = RuntimeSettings()
    sampler: Sampler = Sampler()
    prompt: PromptSettings = PromptSettings()
    mqtt: MqttSettings | None = None
    web: WebSettings | None = None
    site: Site | None = None
    zones: tuple[Zone, ...] = (Zone(),)
    sensors: tuple[SensorSettings, ...] = ()
    history: HistorySettings = HistorySettings()
    alerts: AlertSettings = AlertSettings()
