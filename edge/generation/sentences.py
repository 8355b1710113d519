"""Cut streaming text into sentences and list items, the same however it is chunked.

White space goes with the sentence after it, so joining the pieces gives the text back and none ends in a blank.
"""

import re

_CLOSERS = "\"'”’」』)）*"
_BRACKETS = (("“", "”"), ("「", "」"), ("（", "）"), ("(", ")"))
_ENDS = re.compile(
    rf"(?<=\S)(?=[^\S\n]*\n)|(?P<wide>[。！？][{_CLOSERS[2:-1]}]?)|[.!?][{_CLOSERS}]*(?=[\s\u4e00-\u9fff])"
)
# A full stop after a list number, an initial or an abbreviation ends nothing.
_NO_END = re.compile(r"(?:^\W*\d+|\b(?:e\.g|i\.e|vs|approx|Dr|Mr|Mrs|St|No|var|spp?)|(?:^|\s)[A-Z])\.$")
_WHOLE = re.compile(rf"(?:[。！？!?]|(?<!\d)\.)[{_CLOSERS}]*\s*$")


class Sentences:
    def __init__(self) -> None:
        self.rest = ""  # what has no end yet

    def feed(self, chunk: str) -> list[str]:
        self.rest += chunk
        done = []
        while end := self._first_end():
            done.append(self.rest[:end])
            self.rest = self.rest[end:]
        return done

    def _first_end(self) -> int | None:
        for found in _ENDS.finditer(self.rest):
            if not found["wide"]:
                if not (found[0] and _NO_END.search(self.rest[: found.end()])):
                    return found.end()
            elif not _is_open(self.rest[: found.start() + 1]):
                return found.start() + 1
            elif not _is_open(self.rest[: found.end()]):
                return found.end()
        return None


def split(text: str) -> list[str]:
    sentences = Sentences()
    return [*sentences.feed(text), *([sentences.rest] if sentences.rest.strip() else [])]


def is_whole(sentence: str) -> bool:
    """Whether text that stops here ends a sentence. "23." may be the start of 23.6, so it does not."""
    return bool(_WHOLE.search(sentence))


def _is_open(text: str) -> bool:
    return any(text.count(opener) > text.count(closer) for opener, closer in _BRACKETS)
