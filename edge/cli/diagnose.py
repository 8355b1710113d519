"""`agri-edge diagnose`."""

import sys
import textwrap

import click

from edge.cli.common import pass_config
from edge.config.schema import Config
from edge.tools import diagnose as tool
from edge.tools.trial import open_runtime


@click.command()
@pass_config
def diagnose(config: Config) -> None:
    """Find why the model runs on, and say what to change. Exits with 1 on a fault."""
    faults = 0
    with open_runtime(config.runtime) as runtime:
        click.echo("Questioning the model can take a few minutes.", err=True)
        for finding in tool.diagnose(config, runtime):
            faults += finding.level == "fault"
            click.echo(f"{finding.level:<6}{finding.code}: {finding.message}")
            if finding.remedy:
                click.echo(textwrap.indent(finding.remedy, " " * 6))
    click.echo(f"Faults found: {faults}. Mend the first, then run this again." if faults else "No fault found.")
    sys.exit(1 if faults else 0)
