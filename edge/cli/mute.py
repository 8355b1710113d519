"""`agri-edge mute`."""

import click

from edge.cli.common import call


@click.command()
@click.option("--zone", metavar="NAME", help="Default: every zone.")
@click.option("--hours", type=float, default=2, show_default=True, help="For how long. 0 ends a mute.")
def mute(zone: str | None, hours: float) -> None:
    """Silence alerts for a while."""
    muted = call("mute", zone=zone, hours=hours)
    state = f"muted until {muted['until'][:16].replace('T', ' ')}" if muted["until"] else "on"
    click.echo(f"Alerts are {state} for: {', '.join(muted['zones'])}")
