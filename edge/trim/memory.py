"""Remember what an answer has said lately, and tell what a sentence adds to it."""

import re
from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

from .sentence import Sentence

MEMORY_SENTENCES = 256
MEMORY_CHARS = 12_000
PHRASE_WORDS = 3
REWORDED_SHARE = 0.75

# A number that names a time or a place, or heads a line, makes the line an entry in a schedule.
_LABEL_BEFORE = r"(?:day|week|month|year|hour|zone|row|bed|plot|field|greenhouse|sensor|星期|周)\s*"
_LABEL_AFTER = r"\s*(?:[天日周月年点时号区棚]|[ap]\.?m\b|\w?\W?[:：])"


class Kind(Enum):
    NEW = auto()
    COPY = auto()  # says what an earlier sentence said
    REWORDED = auto()  # only rearranges earlier phrases
    COUNTED = auto()  # a copy but for one number, which went up by one
    ENTRY = auto()  # a copy but for one rising number, as in a schedule


@dataclass(frozen=True)
class Echo:
    """A sentence and how it relates to earlier ones. For a copy, `distance` counts sentences back to the last."""

    sentence: Sentence
    kind: Kind
    distance: int = 0
    source: Sentence | None = None


class Memory:
    """The most recent sentences. Its size is bounded, and so is the time that any question to it takes."""

    def __init__(self) -> None:
        self._sentences: deque[Sentence] = deque(maxlen=MEMORY_SENTENCES)
        self._keys: deque[str] = deque(maxlen=MEMORY_SENTENCES)
        self._shapes: deque[str] = deque(maxlen=MEMORY_SENTENCES)
        self._said = " "

    def add(self, sentence: Sentence) -> None:
        self._sentences.appendleft(sentence)
        self._keys.appendleft(sentence.key)
        self._shapes.appendleft(sentence.shape)
        self._said = f"{self._said[-MEMORY_CHARS:]}{sentence.key} "

    def has_new_word(self, words: tuple[str, ...]) -> bool:
        """Whether any word, numbers aside, has not been used before."""
        return any(word.isalpha() and f" {word} " not in self._said for word in words)

    def classify(self, sentence: Sentence) -> Echo:
        if sentence.key in self._keys:
            return self._copy(sentence, self._keys.index(sentence.key))
        if sentence.sums_up and self._has_clauses(sentence):
            return Echo(sentence, Kind.COPY)
        if sentence.shape in self._shapes:
            return Echo(sentence, _number_change(self._sentences[self._shapes.index(sentence.shape)], sentence))
        return Echo(sentence, Kind.REWORDED if self._has_phrases(sentence) else Kind.NEW)

    def classify_fragment(self, fragment: Sentence) -> Echo | None:
        """The copy that an unfinished sentence is the start of, if any. Its last word may be unfinished too."""
        key = fragment.key
        index = next((index for index, earlier in enumerate(self._keys) if earlier.startswith(key)), None)
        return None if index is None else self._copy(fragment, index)

    def _copy(self, sentence: Sentence, index: int) -> Echo:
        return Echo(sentence, Kind.COPY, index + 1, self._sentences[index])

    def _has_clauses(self, sentence: Sentence) -> bool:
        said = {clause for earlier in self._sentences for clause in earlier.clauses}
        return said.issuperset(sentence.clauses)

    def _has_phrases(self, sentence: Sentence) -> bool:
        words = sentence.words
        if len(words) <= PHRASE_WORDS or self.has_new_word(words):
            return False
        phrases = [" ".join(words[start : start + PHRASE_WORDS]) for start in range(len(words) - PHRASE_WORDS + 1)]
        new = [phrase for phrase in phrases if f" {phrase} " not in self._said]
        return len(new) <= (1 - REWORDED_SHARE) * len(phrases) and not any(map(str.isdigit, "".join(new)))


def _number_change(earlier: Sentence, sentence: Sentence) -> Kind:
    """Values that vary freely are information. One number that only climbs may be a loop counting its turns."""
    changes = {pair for pair in zip(earlier.words, sentence.words, strict=True) if pair[0] != pair[1]}
    old, new = changes.pop()
    if changes or not (old + new).isdecimal() or float(new) <= float(old):
        return Kind.NEW
    is_label = re.search(rf"{_LABEL_BEFORE}{new}|{new}{_LABEL_AFTER}|[:：]{new}", sentence.text, re.IGNORECASE)
    if is_label or sentence.rigid or not sentence.has_letters or float(new) - float(old) > 1:
        return Kind.ENTRY
    return Kind.COUNTED
