"""One way from a question to its reply, whichever door it came by. (Signatures only; being written.)"""

import threading
from collections.abc import Callable

from edge.exchange import Notice, Question, Reply, Status


class Answer:
    """An answer under way. `finish` or `decline` is called once, from any thread; neither raises."""

    question: Question
    needs_model: bool

    def finish(self, cancel: threading.Event | None = None) -> Reply:
        """Run the model if one is needed, streaming the rest of the text. Instant when none is."""
        raise NotImplementedError

    def decline(self, status: Status) -> Reply:
        """End without the model: `busy` (keeps the computed answer) or `expired` (carries no verdict)."""
        raise NotImplementedError


class Advisor:
    def begin(self, question: Question, on_text: Callable[[str], None] = lambda text: None) -> Answer:
        """Instant and thread-safe. Works out the verdict and streams its sentence. Never raises: a bad question
        (empty, too long, unknown zone) becomes an Answer that needs no model and finishes with status `error`."""
        raise NotImplementedError

    def ask(self, question: Question, on_text: Callable[[str], None] = lambda text: None) -> Reply:
        return self.begin(question, on_text).finish()

    def refuse(self, question: Question, status: Status, error: Notice | None = None) -> Reply:
        """The reply to something never begun: a malformed payload (`error`, with its notice), `expired` or `busy`."""
        raise NotImplementedError
