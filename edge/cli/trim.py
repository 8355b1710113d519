"""`agri-edge trim`."""

import codecs
import os
import sys

import click

from edge.trim import Trimmer


@click.command()
def trim() -> None:
    """Copy any model's output from stdin to stdout, without its repetition."""
    trimmer = Trimmer()
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")  # other bytes pass through as they are

    def show(text: str) -> None:
        sys.stdout.buffer.write(text.encode("utf-8", "surrogateescape"))
        sys.stdout.buffer.flush()

    while not trimmer.stopped and (data := os.read(sys.stdin.fileno(), 65536)):
        show(trimmer.feed(decoder.decode(data)))
    show(trimmer.feed(decoder.decode(b"", final=True)) + trimmer.finish())
    if trimmer.stopped:
        click.echo("\nStopped: the text had begun to loop.", err=True)
