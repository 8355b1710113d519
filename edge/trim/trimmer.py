"""Stream an answer through the run detector and the sentence judge, and decide what to show.

Every decision is taken per character, so the result does not depend on how the text is chunked. What is shown is
the input with passages left out, plus at most a closing code fence; it is never taken back.
"""

from . import streak
from .memory import Echo, Kind, Memory
from .runs import Runs
from .sentence import Sentence
from .text import Layout, has_full_stop, tokens

# An unfinished sentence is examined this often, and starts to show once it has a new word.
LOOK_EVERY_CHARS = 4
FIRST_LOOK_TOKENS = 6
# An overlong sentence is judged clause by clause, since a list can loop without ever reaching a full stop.
LONG_SENTENCE_TOKENS = 40
LONGEST_CLAUSE_CHARS = 400
_CLAUSE_STARTS = (",", "，", "、", ";", "+")


class Trimmer:
    """Removes repetition from one answer as it is generated."""

    def __init__(self) -> None:
        self._layout = Layout()
        self._runs = Runs()
        self._memory = Memory()
        self._streak: list[Echo] = []
        self._sentence = ""
        self._sentence_shown = 0
        self._by_clause = False
        self._output: list[str] = []
        self._shown_layout = Layout()
        self._shown_tokens = 0.0
        self._trimmed_chars = 0
        self._stopped = False

    @property
    def stopped(self) -> bool:
        """True once a loop is certain: end generation, then call `finish`."""
        return self._stopped

    @property
    def trimmed_chars(self) -> int:
        return self._trimmed_chars

    def feed(self, chunk: str) -> str:
        """Take the next piece of the answer and return the text that is now safe to show."""
        for index, char in enumerate(chunk):
            if self._stopped:
                self._trimmed_chars += len(chunk) - index
                break
            self._step(char)
        return self._take_output()

    def finish(self) -> str:
        """End the answer and return whatever was still held and is worth showing."""
        if not self._stopped and self._runs.is_likely(self._layout.rigid):
            self._cut_run()
        elif not self._stopped:
            self._end_answer()
        shown = self._take_output()
        if self._trimmed_chars and (fence := self._shown_layout.unclosed_fence):
            self._output.append(f"\n{fence}")
        return shown + self._take_output()

    def _step(self, char: str) -> None:
        if self._layout.ends_before(char):
            self._flush_runs()
            self._end_sentence()
            self._by_clause = False
        self._layout.push(char)
        self._extend(self._runs.push(char))
        if self._stopped:
            self._trimmed_chars += len(self._runs.held)
        elif self._runs.is_certain(self._layout.rigid):
            self._cut_run()
            self._stopped = True

    def _flush_runs(self) -> None:
        held, self._runs = self._runs.held, Runs()
        self._extend(held)

    def _cut_run(self) -> None:
        kept = self._runs.rest_of_first_copy()
        self._trimmed_chars += len(self._runs.held) - len(kept)
        self._runs = Runs()
        self._extend(kept)
        end = max(self._sentence_shown, len(_without_blank_end(self._sentence)))
        self._trimmed_chars += len(self._sentence) - end
        self._sentence = self._sentence[:end]
        self._end_answer()

    def _extend(self, text: str) -> None:
        for char in text:
            if len(self._sentence) >= LONGEST_CLAUSE_CHARS or (char in _CLAUSE_STARTS and self._is_overlong()):
                self._end_sentence()
                self._by_clause = True
            if self._stopped:
                self._trimmed_chars += 1
                continue
            self._sentence += char
            if not self._sentence_shown and len(self._sentence) % LOOK_EVERY_CHARS == 0:
                self._look()
            elif self._sentence_shown and _without_blank_end(char):
                self._show_sentence()

    def _is_overlong(self) -> bool:
        return self._by_clause or tokens(self._sentence) >= LONG_SENTENCE_TOKENS

    def _look(self) -> None:
        if tokens(self._sentence.lstrip()) < FIRST_LOOK_TOKENS:
            return
        # The last words may be the unfinished start of an old word, a filler or a numeral.
        if self._memory.has_new_word(self._parse().words[:-2]):
            self._release_streak()
            self._show_sentence()

    def _end_sentence(self) -> None:
        if not self._sentence:
            return
        sentence = self._parse()
        echo = Echo(sentence, Kind.NEW) if self._sentence_shown else self._memory.classify(sentence)
        self._memory.add(sentence)
        if echo.kind is Kind.NEW:
            self._release_streak()
            self._show_sentence()
        else:
            self._streak.append(echo)
            if streak.is_loop(self._streak):
                self._resolve_streak(streak.before_loop(self._streak))
                self._stopped = True
        self._sentence, self._sentence_shown = "", 0

    def _end_answer(self) -> None:
        self._flush_runs()
        blank = "" if self._sentence.strip() else self._sentence
        cut_off = False
        if blank:
            self._sentence = ""
        elif self._sentence and not self._sentence_shown and not has_full_stop(self._sentence):
            echo = self._memory.classify_fragment(self._parse())
            if echo and echo.source and echo.source.key != echo.sentence.key:
                cut_off, self._sentence = True, ""
                self._streak.append(echo)
        self._end_sentence()
        if self._streak and streak.is_redundant_ending(self._streak, cut_off):
            self._resolve_streak([])
        self._release_streak()
        self._output.append(blank)

    def _parse(self) -> Sentence:
        return Sentence.parse(self._sentence, self._layout.rigid)

    def _release_streak(self) -> None:
        self._resolve_streak(streak.without_repeats(self._streak, self._shown_tokens))

    def _resolve_streak(self, kept: list[Echo]) -> None:
        text = "".join(echo.sentence.text for echo in kept)
        self._trimmed_chars += sum(len(echo.sentence.text) for echo in self._streak) - len(text)
        self._streak = []
        self._show(text)

    def _show_sentence(self) -> None:
        self._show(self._sentence[self._sentence_shown :])
        self._sentence_shown = len(self._sentence)

    def _show(self, text: str) -> None:
        self._shown_tokens += tokens(text)
        self._output.append(text)

    def _take_output(self) -> str:
        text, self._output = "".join(self._output), []
        for char in text:
            self._shown_layout.push(char)
        return text


def trim(text: str) -> str:
    """Return a whole answer without its repetition."""
    trimmer = Trimmer()
    return trimmer.feed(text) + trimmer.finish()


def _without_blank_end(text: str) -> str:
    return text.rstrip(" \t\r\n\u3000\ufffd")
