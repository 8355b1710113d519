"""`agri-edge sensors`."""

import json
from typing import Any

import click

from edge.cli.common import call
from edge.cli.table import table


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the readings as JSON.")
@click.option("--raw", is_flag=True, help="Also show what each device sent, beside what it was taken to mean.")
def sensors(as_json: bool, raw: bool) -> None:
    """Show the current readings."""
    found = call("sensors")
    readings = found["readings"]
    if as_json:
        more = [{"raw": found["raw"].get(each["sensor"], [])} if raw else {} for each in readings]
        click.echo(json.dumps([each | extra for each, extra in zip(readings, more, strict=True)], ensure_ascii=False))
        return
    if not readings:
        click.echo("No sensors are configured. Add a [[sensors]] table to the config.", err=True)
        return
    header = ["zone", "sensor", "quantity", "value", "age", "status"]
    click.echo(table(header, map(_row, readings), right=("value", "age")))
    details = [f"{each['sensor']}: {text}" for each, text in zip(readings, found["details"], strict=True) if text]
    for line in dict.fromkeys(details):
        click.echo(line, err=True)
    for sensor, lines in found["raw"].items() if raw else ():
        click.echo("\n  ".join([f"\n{sensor}:", *lines]))


def _row(reading: dict[str, Any]) -> list[object]:
    return [
        *(reading[key] for key in ("zone", "sensor", "quantity")),
        None if reading["value"] is None else f"{round(reading['value'], 2):.10g}",
        None if reading["age_s"] is None else f"{reading['age_s']} s",
        reading["status"] + (" (simulated)" if reading["simulated"] else ""),
    ]
