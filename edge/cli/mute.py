"""`agri-edge mute`."""

import click

from edge.cli.common import call


@click.command()
@click.option("--zone", metavar="NAME", help="Default: every zone.")
@click.option(
    "--kind",
    "kinds",
    metavar="KIND",
    multiple=True,
    help="cold, heat, humid, dry_soil, sensor, battery or storage; may be repeated. Default: every kind.",
)
@click.option("--hours", type=float, default=2, show_default=True, help="For how long. 0 ends a mute.")
def mute(zone: str | None, kinds: tuple[str, ...], hours: float) -> None:
    """Silence alerts for a while."""
    muted = call("mute", zone=zone, hours=hours, **({"kinds": list(kinds)} if kinds else {}))
    which = f"Alerts of kind {', '.join(muted['kinds'])}" if kinds else "Alerts"
    state = f"muted until {muted['until'][:16].replace('T', ' ')}" if muted["until"] else "on"
    click.echo(f"{which} are {state} for: {', '.join(muted['zones'])}")
