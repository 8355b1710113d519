"""The small files that go with a config: its secrets, and what else the farm would have to write again."""

from pathlib import Path

from edge.config.schema import BUILT_IN_TEMPLATES, Config
from edge.config.secret import CREDENTIAL_NAMES


def secrets(config: Config, folder: Path) -> list[Path]:
    """Those that it names, and those in `folder` that have the name of one of the unit's credentials."""
    channels = config.alerts.channels
    named = [config.runtime.api_key_file, *(channel.secret_file for channel in channels)]
    named += [config.mqtt.password_file if config.mqtt else None, config.web.token_file if config.web else None]
    credentials = [folder / name for name in (*CREDENTIAL_NAMES, *(f"{channel.name}-secret" for channel in channels))]
    return [*filter(None, named), *filter(Path.exists, credentials)]


def others(config: Config) -> list[Path]:
    """Files and folders. The model and the SDK are not the farm's own."""
    template = None if config.prompt.template in BUILT_IN_TEMPLATES else Path(config.prompt.template)
    ca_file = config.mqtt.ca_file if config.mqtt else None
    programs = [Path(each.command[0]) for each in config.alerts.channels if each.command and "/" in each.command[0]]
    return [*filter(None, [template, ca_file, config.handbook.folder]), *programs]
