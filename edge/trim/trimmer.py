"""Stream an answer through the run detector and the sentence judge, and decide what to show.

Every decision is taken per character, so the result does not depend on how the text is chunked. What is shown is
the input with passages left out, plus at most a closing code fence; it is never taken back.
"""

from .judge import Judge
from .runs import Runs
from .text import Layout


class Trimmer:
    """Removes repetition from one answer as it is generated."""

    def __init__(self) -> None:
        self._layout = Layout()
        self._runs = Runs()
        self._judge = Judge()
        self._shown_layout = Layout()
        self._fed_chars = 0
        self._shown_chars = 0
        self._stopped = False

    @property
    def stopped(self) -> bool:
        """True once a loop is certain: end generation, then call `finish`."""
        return self._stopped

    @property
    def trimmed_chars(self) -> int:
        held_chars = 0 if self._stopped else len(self._runs.held) + self._judge.held_chars
        return self._fed_chars - self._shown_chars - held_chars

    def feed(self, chunk: str) -> str:
        """Take the next piece of the answer and return the text that is now safe to show."""
        self._fed_chars += len(chunk)
        for char in chunk:
            if self._stopped:
                break
            self._step(char)
        return self._take_shown()

    def finish(self) -> str:
        """End the answer and return whatever was still held and is worth showing."""
        if not self._stopped:
            self._end_answer(in_run=self._runs.is_likely(self._layout.rigid))
        shown = self._take_shown()
        fence = self._shown_layout.unclosed_fence
        if not (fence and self.trimmed_chars):
            return shown
        self._shown_layout = Layout()
        return f"{shown}\n{fence}"

    def _step(self, char: str) -> None:
        if self._layout.ends_before(char):
            self._judge.extend(self._runs.held, self._layout.rigid)
            self._judge.end_sentence()
            self._runs = Runs()
        self._layout.push(char)
        self._judge.extend(self._runs.push(char), self._layout.rigid)
        self._stopped = self._judge.stopped
        if not self._stopped and self._runs.is_certain(self._layout.rigid):
            self._end_answer(in_run=True)
            self._stopped = True

    def _end_answer(self, in_run: bool) -> None:
        self._judge.extend(self._runs.rest_of_first_copy() if in_run else self._runs.held, self._layout.rigid)
        self._judge.end_answer(in_run)
        self._runs = Runs()

    def _take_shown(self) -> str:
        text = self._judge.take_shown()
        self._shown_chars += len(text)
        for char in text:
            self._shown_layout.push(char)
        return text


def trim(text: str) -> str:
    """Return a whole answer without its repetition."""
    trimmer = Trimmer()
    return trimmer.feed(text) + trimmer.finish()
