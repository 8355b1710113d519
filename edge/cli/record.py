"""`agri-edge record`."""

import click

from edge.cli.common import call

_ACTIVITIES = {"watering": "watering", "water": "watering", "浇水": "watering"}
_ACTIVITIES |= {"spraying": "spraying", "spray": "spraying", "打药": "spraying"}


@click.command()
@click.argument("activity", type=click.Choice(list(_ACTIVITIES)))
@click.option("--zone", metavar="NAME", help="Needed where there are several.")
@click.option("--hours-ago", type=float, default=0, metavar="HOURS", help="When it was done. Default: just now.")
def record(activity: str, zone: str | None, hours_ago: float) -> None:
    """Note watering or spraying, for later verdicts to use."""
    done = call("record", activity=_ACTIVITIES[activity], zone=zone, hours_ago=hours_ago)
    click.echo(f"已记录 Recorded: {activity}, {done['zone']}, {done['at'][:16].replace('T', ' ')}")
