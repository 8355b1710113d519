"""`agri-edge init`."""

import os
from pathlib import Path

import click

from edge import paths
from edge.cli.common import config_file
from edge.tools import init as tool


@click.command()
@click.option("--force", is_flag=True, help="Replace an existing config, keeping a copy beside it.")
def init(force: bool) -> None:
    """Find the SDK, the model and the sensors, and write a config."""
    is_root = os.geteuid() == 0
    named = config_file() or os.environ.get("AGRI_EDGE_CONFIG")
    path = Path(named or (paths.SYSTEM_CONFIG if is_root else paths.user_config()))
    found = tool.look()
    kept = tool.write(path, tool.draft(found, per_user=not is_root), force=force)
    click.echo("\n".join(tool.summary(found)))
    click.echo(f"Wrote {path}." + (f" The earlier one is now {kept}." if kept else ""))
    if path == paths.user_config() and os.path.lexists(paths.SYSTEM_CONFIG):
        click.echo(f"Your commands now use it, and not the service's {paths.SYSTEM_CONFIG}.", err=True)
