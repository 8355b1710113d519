"""Behind `scripts/demo --web`: the daemon and its page, on a simulated week."""

import threading
import webbrowser

import click

from edge.cli.common import as_command
from edge.demo import demo_config, demo_farm
from edge.service import daemon


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8080, show_default=True)
@click.option("--no-model", is_flag=True, help="Give computed answers alone.")
def main(port: int, no_model: bool) -> None:
    """Open the phone page on a simulated greenhouse."""
    with as_command():
        config = demo_config(with_model=not no_model, web={"port": port})
        with demo_farm(config):
            url = f"http://127.0.0.1:{port}/"
        click.echo(f"A simulated greenhouse is at {url} until you press Ctrl-C.", err=True)
        opener = threading.Timer(1.5, webbrowser.open, [url])
        opener.daemon = True
        opener.start()
        daemon.serve(config)


if __name__ == "__main__":
    main(prog_name="scripts/demo --web")
