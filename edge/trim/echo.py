"""How a sentence relates to those before it, and how much that counts as evidence of a loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from .sentence import Sentence

# Code, tables and drawings repeat by nature: each of their tokens counts for this much.
RIGID_WEIGHT = 0.3
DRAWING_WEIGHT = 0.12


class Kind(Enum):
    NEW = auto()
    COPY = auto()  # says what an earlier sentence said
    REWORDED = auto()  # only rearranges earlier phrases
    SIMILAR = auto()  # mostly earlier phrases, but with a new word, as in a parallel sentence
    COUNTED = auto()  # a copy but for one number, which went up by one
    ENTRY = auto()  # a copy but for one rising number, as in a schedule


@dataclass(frozen=True)
class Echo:
    """A sentence and how it relates to earlier ones. For a copy, `since` runs from the original up to it."""

    sentence: Sentence
    kind: Kind
    since: tuple[Sentence, ...] = ()

    @property
    def distance(self) -> int:
        return len(self.since)


def weigh(echoes: Sequence[Echo]) -> float:
    """Their length in tokens, discounted where repetition is natural."""
    return sum(echo.sentence.tokens * _weight(echo.sentence) for echo in echoes)


def _weight(sentence: Sentence) -> float:
    if not sentence.has_letters:
        return DRAWING_WEIGHT
    return RIGID_WEIGHT if sentence.rigid else 1
