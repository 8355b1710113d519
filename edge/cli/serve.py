"""`agri-edge serve`."""

from typing import TYPE_CHECKING

import click

from edge.cli.common import pass_config

if TYPE_CHECKING:
    from edge.config.schema import Config


@click.command()
@pass_config
def serve(config: "Config") -> None:
    """Run the daemon: answer questions, watch the sensors and raise alerts."""
    from edge.service import daemon, systemd

    systemd.log_to_stderr()
    daemon.serve(config)
