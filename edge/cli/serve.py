"""`agri-edge serve`."""

import click

from edge.cli.common import config_file
from edge.config.source import locate


@click.command()
def serve() -> None:
    """Run the daemon: answer questions, watch the sensors and raise alerts."""
    from edge.service import memory

    memory.import_less()
    from edge.config.load import load

    path = locate(config_file())
    config = load(path)
    memory.do_without_tls_if_unused(config)
    memory.share_one_heap(config)
    from edge.service import daemon, systemd

    systemd.log_to_stderr()
    daemon.serve(config, path)
