"""Judge a streak: consecutive sentences that add nothing new, held back until it is clear what they are.

Good answers have streaks too (a chorus, a schedule, the same advice under two headings), so a streak is shown
unless one of the rules here speaks against it. Budgets are in estimated tokens.
"""

from itertools import takewhile

from .memory import Echo, Kind

# A streak that repeats itself is a loop.
CYCLE_PROSE = 14
CYCLE_LINES = 30
SHUFFLE = 24
# Code, tables and drawings repeat by nature: each of their tokens counts for this much.
RIGID_WEIGHT = 0.3
DRAWING_WEIGHT = 0.12
# A streak that never quite repeats itself is a loop when it is this long, or has counted this many steps.
ANY_STREAK = 250
COUNTED_STEPS, COUNTED = 12, 120
ENTRY_STEPS, ENTRY = 48, 600
# One copy is dropped when it directly follows its original, or closes the answer.
OPENING = 128
REPEAT_IN_OPENING = 1.5
REPEAT_PROSE = 8
REPEAT_LINES = 50
CLOSING_PARAGRAPH = 20
CLOSING_ANY = 90
CUT_OFF = 4


def is_loop(streak: list[Echo]) -> bool:
    """Whether generation should stop."""
    copies = _trailing_copies(streak)
    return bool(copies and (_cycles(copies) or _shuffles(copies))) or _runs_on(streak)


def before_loop(streak: list[Echo]) -> list[Echo]:
    """The start of a looping streak that is worth showing: what only looked like the loop that followed."""
    copies = _trailing_copies(streak)
    if not (copies and (_cycles(copies) or _shuffles(copies))):
        return []
    return list(takewhile(lambda echo: echo.kind is not Kind.COPY, streak))


def without_repeats(streak: list[Echo], position: float) -> list[Echo]:
    """The streak less each passage that directly repeats the one before. `position` is where it starts, in tokens."""
    kept, start = [], 0
    while start < len(streak):
        distance = streak[start].distance
        passage = list(takewhile(lambda echo: echo.distance == distance, streak[start:]))  # noqa: B023
        if not (0 < distance <= len(passage) and _size(passage) >= _repeat_budget(passage, position)):
            kept += passage
        start += len(passage)
    return kept


def is_redundant_ending(streak: list[Echo], cut_off: bool) -> bool:
    """Whether an answer that ends in this streak is better without it. `cut_off`: it ends inside a copy."""
    sentences = [echo.sentence for echo in streak]
    kinds = [echo.kind for echo in streak]
    if Kind.ENTRY in kinds or Kind.COUNTED in kinds:
        return cut_off and kinds.count(Kind.COUNTED) >= 3
    copied = _size([echo for echo in streak if echo.kind is Kind.COPY])
    if copied >= CLOSING_ANY or (cut_off and copied >= CUT_OFF):
        return True
    if Kind.REWORDED in kinds or any(sentence.rigid for sentence in sentences):
        return False
    if sentences[0].sums_up:
        return any(sentence.has_letters for sentence in sentences)
    is_paragraph = len(sentences) > 1 and not any(sentence.opens_line for sentence in sentences[1:])
    return is_paragraph and sentences[0].opens_line and copied >= CLOSING_PARAGRAPH


def _size(echoes: list[Echo]) -> float:
    return sum(
        echo.sentence.tokens
        * (DRAWING_WEIGHT if not echo.sentence.has_letters else RIGID_WEIGHT if echo.sentence.rigid else 1)
        for echo in echoes
    )


def _trailing_copies(streak: list[Echo]) -> list[Echo]:
    """The unbroken copies at the end of the streak, latest first."""
    return list(takewhile(lambda echo: echo.distance, reversed(streak)))


def _cycles(copies: list[Echo]) -> bool:
    """The same sentences in the same order have begun a third time."""
    period = copies[0].distance
    cycle = list(takewhile(lambda echo: echo.distance == period, copies))
    budget = CYCLE_PROSE if all(echo.sentence.is_prose for echo in cycle) else CYCLE_LINES
    return len(cycle) > period and _size(cycle) >= budget


def _shuffles(copies: list[Echo]) -> bool:
    """The latest sentences, in whatever order, are all copies of copies."""
    third = [echo for _, echo in takewhile(lambda pair: pair[0] + pair[1].distance < len(copies), enumerate(copies))]
    return len(third) >= 3 and _size(third) >= SHUFFLE


def _runs_on(streak: list[Echo]) -> bool:
    kinds = [echo.kind for echo in streak]
    size = _size(streak)
    if Kind.ENTRY in kinds:
        length = sum(echo.sentence.tokens for echo in streak)
        return length >= ENTRY or (kinds.count(Kind.ENTRY) >= ENTRY_STEPS and size >= COUNTED)
    return size >= ANY_STREAK or (kinds.count(Kind.COUNTED) >= COUNTED_STEPS and size >= COUNTED)


def _repeat_budget(passage: list[Echo], position: float) -> float:
    sentences = [echo.sentence for echo in passage]
    if any(sentence.rigid for sentence in sentences):
        return float("inf")
    if not sentences[-1].is_prose:
        return REPEAT_LINES
    renumbered = any(echo.source and echo.sentence.marker not in ("", echo.source.marker) for echo in passage)
    return REPEAT_IN_OPENING if position < OPENING and not renumbered else REPEAT_PROSE
