"""Judge a streak: consecutive sentences that add nothing new, held back until it is clear what they are.

Good answers have streaks too (a chorus, a schedule, the same advice under two headings), so a streak is shown
unless a rule here speaks against it. Stopping loses the rest of the answer, so it takes more evidence than
leaving a copy out. Budgets are in estimated tokens.
"""

from collections.abc import Sequence
from itertools import groupby, takewhile

from .memory import Echo, Kind
from .sentence import Sentence

# Code, tables and drawings repeat by nature: each of their tokens counts for this much.
RIGID_WEIGHT = 0.3
DRAWING_WEIGHT = 0.12

# Stop: the streak repeats itself, or a list goes on by copying its own items.
CYCLE_PROSE = 14
CYCLE_LINES = 30
THIRD_COPY_BEGUN = 8
SHUFFLE = 24
ONE_WORD_SHUFFLE = 80
RENUMBERED = 40
# Stop: a long answer, with little left to lose, goes back over its own prose.
LATE, LATE_COPY = 150, 45
# Stop: it never quite repeats itself, but goes on and on. A month of equal days must still fit.
ANY_STREAK = 250
COUNTED_STEPS, COUNTED = 12, 100
ENTRY_STEPS, ENTRY = 48, 300
LONGEST_SCHEDULE = 600
LONGEST_ENTRY = 50
# Similar sentences never stop an answer. They wait, in case they are the way into a loop.
PARALLEL_WAIT, PARALLEL_KEPT = 160, 36

# Leave out: one copy, directly after its original or restarting plain prose.
OPENING = 128
REPEAT_IN_OPENING = 1.5
REPEAT_PROSE = 8
REPEAT_LINES = 50
RESTART_PARAGRAPH = 20
RESTART_ANYWHERE = 45
# Leave out: a copy that closes the answer.
CLOSING_ANY = 90
CLOSING_PARAGRAPH = 70
CUT_OFF_NEAR, CUT_OFF_FAR, NEAR_SENTENCES = 3, 8, 4
CUT_OFF_STEPS = 3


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
    while _size(parallel) > PARALLEL_KEPT:
        parallel.pop()
    return parallel


def without_repeats(streak: Sequence[Echo], position_tokens: float) -> list[Echo]:
    """What to show of a streak that turned out not to be a loop."""
    kept = []
    for distance, group in groupby(streak, lambda echo: echo.distance):
        passage = list(group)
        is_whole = not passage[0].sentence.continues
        if not (distance and is_whole and (_is_repeat(passage, position_tokens) or _is_restart(passage))):
            kept += passage
    return kept


def closing_start(streak: Sequence[Echo]) -> int:
    """Where the part of a streak begins that could be dropped from the end: after its last new word."""
    return max((index + 1 for index, echo in enumerate(streak) if echo.kind is Kind.SIMILAR), default=0)


def is_redundant_ending(streak: Sequence[Echo], cut_off: bool) -> bool:
    """Whether an answer that ends in this streak is better without it. `cut_off`: it ends inside a copy."""
    kinds = [echo.kind for echo in streak]
    if Kind.ENTRY in kinds or Kind.COUNTED in kinds:
        return cut_off and kinds.count(Kind.COUNTED) >= CUT_OFF_STEPS
    copied = _size([echo for echo in streak if echo.kind is Kind.COPY])
    first = streak[0]
    if first.sentence.continues and not cut_off:
        return False
    is_paragraph = not any(echo.sentence.opens_line for echo in streak[1:])
    if copied >= CLOSING_ANY or (is_paragraph and copied >= RESTART_ANYWHERE and _size(streak) >= CLOSING_PARAGRAPH):
        return True
    if Kind.REWORDED in kinds:
        return False
    if first.sentence.sums_up:
        return any(echo.sentence.has_letters for echo in streak)
    if cut_off:
        may_be_signature = len(streak) == 1 and first.sentence.is_heading and first.distance > 1
        budget = CUT_OFF_NEAR if first.distance <= NEAR_SENTENCES and not may_be_signature else CUT_OFF_FAR
        return copied >= budget and not first.since[-1].is_heading and (len(streak) > 1 or first.since[0].is_prose)
    # One paragraph that has come round to its own first sentence.
    line = [*first.since[1:], *(echo.sentence for echo in streak)]
    return first.since[0].opens_line and _is_plain(first.since) and not any(sentence.opens_line for sentence in line)


def _size(echoes: Sequence[Echo]) -> float:
    return sum(echo.sentence.tokens * _weight(echo.sentence) for echo in echoes)


def _weight(sentence: Sentence) -> float:
    if not sentence.has_letters:
        return DRAWING_WEIGHT
    return RIGID_WEIGHT if sentence.rigid else 1


def _trailing_copies(streak: Sequence[Echo]) -> list[Echo]:
    """The unbroken copies at the end of the streak, latest first."""
    return list(takewhile(lambda echo: echo.distance, reversed(streak)))


def _repeats_itself(streak: Sequence[Echo], position_tokens: float) -> bool:
    copies = _trailing_copies(streak)
    if not copies:
        return False
    is_late = position_tokens + _size(streak) - _size(copies) >= LATE
    return _cycles(copies) or _shuffles(copies) or _renumbers(copies) or (is_late and _retells(copies))


def _retells(copies: Sequence[Echo]) -> bool:
    """Prose is copied with no heading to give a reason, unlike a chorus or a section that shares a passage."""
    first = copies[-1]
    opener = next((sentence for sentence in reversed(first.since) if sentence.opens_line), first.since[-1])
    if first.sentence.is_heading or opener.is_heading or (opener.label and not first.sentence.opens_line):
        return False
    is_verse = all(echo.sentence.opens_line for echo in copies) and not first.sentence.is_prose
    return not is_verse and not first.sentence.marker and not first.sentence.rigid and _size(copies) >= LATE_COPY


def _cycles(copies: Sequence[Echo]) -> bool:
    """The same sentences, in the same order, have come round a third time."""
    period = copies[0].distance
    cycle = list(takewhile(lambda echo: echo.distance == period, copies))
    budget = CYCLE_PROSE if all(sentence.is_prose for sentence in copies[0].since) else CYCLE_LINES
    return len(cycle) > period and _size(cycle) >= budget


def _shuffles(copies: Sequence[Echo]) -> bool:
    """The latest sentences, in whatever order, are copies of copies. One-word items may be the answers to a quiz."""
    count = next(index for index, echo in enumerate(copies) if index + echo.distance >= len(copies))
    latest = copies[:count]
    budget = SHUFFLE if _has_phrases(latest) else ONE_WORD_SHUFFLE
    return (count >= 3 or copies[0].distance == 1) and _size(latest) >= budget


def _renumbers(copies: Sequence[Echo]) -> bool:
    """A list carries on with items that it has already, under new numbers."""
    same_list = list(takewhile(lambda echo: not any(sentence.is_heading for sentence in echo.since), copies))
    items = [echo for echo in same_list if echo.sentence.marker]
    renumbered = [echo for echo in items if echo.since[0].marker not in ("", echo.sentence.marker)]
    return bool(renumbered) and len(same_list) > 1 and _size(same_list) >= RENUMBERED and _has_phrases(items)


def _has_phrases(echoes: Sequence[Echo]) -> bool:
    return any(len(echo.sentence.words) > 2 or echo.sentence.tokens > 4 for echo in echoes)


def _runs_on(streak: Sequence[Echo]) -> bool:
    streak = [echo for echo in streak if echo.kind is not Kind.SIMILAR]
    kinds = [echo.kind for echo in streak]
    length = sum(echo.sentence.tokens for echo in streak)
    if entries := kinds.count(Kind.ENTRY):
        is_schedule = entries < ENTRY_STEPS and length / entries <= LONGEST_ENTRY
        return length >= (LONGEST_SCHEDULE if is_schedule else ENTRY)
    budget = COUNTED if kinds.count(Kind.COUNTED) >= COUNTED_STEPS else ANY_STREAK
    return _size(streak) >= budget or length >= ANY_STREAK / RIGID_WEIGHT


def _is_repeat(passage: Sequence[Echo], position_tokens: float) -> bool:
    """The passage copies all that stands between it and its original."""
    if len(passage) < passage[0].distance or any(echo.sentence.rigid for echo in passage):
        return False
    last = passage[-1]
    if not (last.sentence.is_prose and last.since[0].is_prose):
        return _size(passage) >= REPEAT_LINES
    if all(echo.since[0].text.endswith(echo.sentence.text.strip()) for echo in passage):
        is_dialogue = last.sentence.text.endswith(("”", '"', "」"))
        return _size(passage) >= (REPEAT_IN_OPENING if position_tokens < OPENING and not is_dialogue else REPEAT_PROSE)
    return _size(passage) >= (RESTART_PARAGRAPH if passage[0].sentence.marker else REPEAT_PROSE)


def _is_restart(passage: Sequence[Echo]) -> bool:
    """Running prose goes back and says several of its sentences again."""
    sentences = [echo.sentence for echo in passage]
    if len(passage) < 2 or not sentences[-1].is_prose or not _is_plain([*passage[0].since, *sentences]):
        return False
    is_paragraph = sentences[0].opens_line and not any(sentence.opens_line for sentence in sentences[1:])
    return _size(passage) >= (RESTART_PARAGRAPH if is_paragraph else RESTART_ANYWHERE)


def _is_plain(sentences: Sequence[Sentence]) -> bool:
    """Whether there is no heading, list or table, whose sections could rightly share a passage."""
    return not any(
        sentence.is_heading or sentence.rigid or (sentence.opens_line and (sentence.marker or sentence.label))
        for sentence in sentences
    )
