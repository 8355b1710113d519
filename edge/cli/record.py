"""`agri-edge record`."""

from typing import Any

import click

from edge.agronomy.records import BY_NAME, OTHER_NAMES
from edge.cli.common import call
from edge.cli.log_rows import details, local
from edge.cli.table import harmless
from edge.cli.typed import typed


@click.command()
@click.argument("activity", required=False)
@click.option("--zone", metavar="NAME", help="Needed where there are several.")
@click.option("--hours-ago", type=float, metavar="HOURS", help="When it was done. Default: just now.")
@click.option("--product", metavar="NAME", help="What was used.")
@click.option("--note", metavar="TEXT", help="Anything else worth keeping.")
@click.option(
    "--harvest-interval-days", type=float, metavar="DAYS", help="For spraying: the days before picking, from the label."
)
@click.option("--undo", metavar="ID", help="Take back the record with this id.")
def record(activity: str | None, undo: str | None, **fields: Any) -> None:
    """Note what was done, for later answers to use.

    ACTIVITY is watering (浇水), spraying (打药), feeding (施肥) or harvest (采收).

    To list or export the records: agri-edge log --kind record
    """
    given = {name: typed(value) if isinstance(value, str) else value for name, value in fields.items()}
    if undo is not None:
        if activity is not None or any(value is not None for value in given.values()):
            raise click.UsageError("--undo takes an id and nothing else.")
        _show("已撤销 Undone", call("undo", id=typed(undo)))
        return
    if (name := typed(activity or "")) not in BY_NAME:
        problem = f'No activity "{harmless(name[:40])}"' if name else "Name the activity"
        choices = ", ".join(f"{each} ({names[0]})" for each, names in OTHER_NAMES.items())
        raise click.UsageError(f"{problem}. Choose from: {choices}.")
    done = call("record", activity=BY_NAME[name], **given)
    _show("已记录 Recorded", done | {"activity": name})
    for warning in done["warnings"]:
        click.echo(warning["message"], err=True)


def _show(heading: str, done: dict[str, Any]) -> None:
    parts = done["activity"], done["zone"], local(done["at"]), *details(done), f"id {done['id']}"
    click.echo(harmless(f"{heading}: {', '.join(map(str, parts))}"))
