"""Decide when a streak, a series of held sentences that add little or nothing, is a loop.

Stopping loses the rest of the answer, and good answers have streaks too: a chorus, a schedule, the same advice
under two headings. So one copy is seldom enough. Budgets are in estimated tokens.
"""

from collections.abc import Sequence
from itertools import takewhile

from .echo import RIGID_WEIGHT, Echo, Kind, weigh
from .sentence import Sentence

# The streak repeats itself, or a list goes on by copying its own items.
CYCLE_PROSE = 14
CYCLE_LINES = 30
THIRD_COPY_BEGUN = 8
SHUFFLE = 24
ONE_WORD_SHUFFLE = 80
RENUMBERED = 40
# A long answer, with little left to lose, goes back over its own prose.
LATE, LATE_COPY = 150, 45
# It never quite repeats itself, but goes on and on. A month of equal days must still fit.
ANY_STREAK = 250
COUNTED_STEPS, COUNTED = 12, 100
COUNTED_SENTENCE = 20
ENTRY_STEPS, ENTRY = 48, 300
LONGEST_SCHEDULE = 600
LONGEST_ENTRY = 50
# Similar sentences never stop an answer. They wait, in case they are the way into a loop.
PARALLEL_WAIT, PARALLEL_KEPT = 160, 36


def is_loop(streak: Sequence[Echo], position_tokens: float) -> bool:
    """Whether generation should stop. The position is how much has been shown before the streak."""
    return _repeats_itself(streak, position_tokens) or _runs_on(streak)


def is_loop_already(streak: Sequence[Echo], fragment: Echo, position_tokens: float) -> bool:
    """Whether generation should stop in the middle of a sentence, which so far is a copy."""
    size = fragment.sentence.tokens
    if size >= max(2 * THIRD_COPY_BEGUN, fragment.since[0].tokens / 2):
        return _repeats_itself([*streak, fragment], position_tokens)
    return size >= THIRD_COPY_BEGUN and _cycles(_trailing_copies([*streak, fragment]))


def is_parallel(streak: Sequence[Echo]) -> bool:
    """Whether so many similar sentences have passed without a loop that they should wait no longer."""
    return sum(echo.sentence.tokens for echo in streak if echo.kind is Kind.SIMILAR) >= PARALLEL_WAIT


def before_loop(streak: Sequence[Echo], position_tokens: float) -> Sequence[Echo]:
    """The start of a looping streak that is still worth showing: a schedule, or a few parallel sentences."""
    numbered = [index for index, echo in enumerate(streak) if echo.kind is Kind.ENTRY]
    if numbered and _repeats_itself(streak, position_tokens):
        return streak[: numbered[-1] + 1]
    parallel = list(takewhile(lambda echo: echo.kind is Kind.SIMILAR, streak))
    while weigh(parallel) > PARALLEL_KEPT:
        parallel.pop()
    return parallel


def _trailing_copies(streak: Sequence[Echo]) -> list[Echo]:
    """The unbroken copies at the end of the streak, latest first."""
    return list(takewhile(lambda echo: echo.distance, reversed(streak)))


def _repeats_itself(streak: Sequence[Echo], position_tokens: float) -> bool:
    copies = _trailing_copies(streak)
    if not copies:
        return False
    is_late = position_tokens + weigh(streak) - weigh(copies) >= LATE
    return _cycles(copies) or _shuffles(copies) or _renumbers(copies) or (is_late and _retells(copies))


def _retells(copies: Sequence[Echo]) -> bool:
    """Prose is copied with no heading to give a reason, unlike a chorus or a section that shares a passage."""
    first = copies[-1]
    if not first.sentence.opens_line and first.since[-1].opens_line and not first.since[0].opens_line:
        return False  # Two paragraphs that open differently and go on alike are parallel.
    opener = next((sentence for sentence in reversed(first.since) if sentence.opens_line), first.since[-1])
    if opener.is_heading or any(echo.sentence.rigid or echo.sentence.marker for echo in copies):
        return False
    is_verse = all(echo.sentence.opens_line for echo in copies) and not first.sentence.is_prose
    return not is_verse and not first.sentence.is_heading and weigh(copies) >= LATE_COPY


def _cycles(copies: Sequence[Echo]) -> bool:
    """The same sentences, in the same order, have come round a third time."""
    period = copies[0].distance
    cycle = list(takewhile(lambda echo: echo.distance == period, copies))
    budget = CYCLE_PROSE if all(sentence.is_prose for sentence in copies[0].since) else CYCLE_LINES
    return len(cycle) > period and weigh(cycle) >= budget


def _shuffles(copies: Sequence[Echo]) -> bool:
    """The latest sentences, in whatever order, are copies of copies. One-word items may be the answers to a quiz."""
    count = next(index for index, echo in enumerate(copies) if index + echo.distance >= len(copies))
    latest = copies[:count]
    budget = SHUFFLE if _has_phrases(latest) else ONE_WORD_SHUFFLE
    return (count >= 3 or copies[0].distance == 1) and weigh(latest) >= budget


def _renumbers(copies: Sequence[Echo]) -> bool:
    """A list carries on with items that it has already, under new numbers."""
    same_list = list(takewhile(lambda echo: not any(map(_opens_section, echo.since)), copies))
    items = [echo for echo in same_list if echo.sentence.marker]
    renumbered = [echo for echo in items if echo.since[0].marker not in ("", echo.sentence.marker)]
    return bool(renumbered) and len(same_list) > 1 and weigh(same_list) >= RENUMBERED and _has_phrases(items)


def _opens_section(sentence: Sentence) -> bool:
    return sentence.is_heading and not sentence.marker


def _has_phrases(echoes: Sequence[Echo]) -> bool:
    return any(len(echo.sentence.words) > 2 or echo.sentence.tokens > 4 for echo in echoes)


def _runs_on(streak: Sequence[Echo]) -> bool:
    streak = [echo for echo in streak if echo.kind is not Kind.SIMILAR]
    kinds = [echo.kind for echo in streak]
    length = sum(echo.sentence.tokens for echo in streak)
    if entries := kinds.count(Kind.ENTRY):
        is_schedule = entries < ENTRY_STEPS and length / entries <= LONGEST_ENTRY
        return length >= (LONGEST_SCHEDULE if is_schedule else ENTRY)
    counted = [echo.sentence for echo in streak if echo.kind is Kind.COUNTED]
    in_paragraph = [sentence for sentence in counted if not sentence.opens_line and sentence.tokens >= COUNTED_SENTENCE]
    if len(in_paragraph) >= 2:
        return True
    budget = COUNTED if len(counted) >= COUNTED_STEPS else ANY_STREAK
    return weigh(streak) >= budget or length >= ANY_STREAK / RIGID_WEIGHT
