"""Finds statements about this farm that nothing given to the model supports.

General knowledge has figures too, so a figure counts only where its clause states it of here and now, of the past or
of the days ahead. A time named in one clause holds for the following ones until another is named.
"""

import re
from typing import Literal

from edge.advice.checks import claim_words as words
from edge.advice.checks.clauses import Clause
from edge.advice.checks.figures import Figure, figures_in
from edge.advice.checks.given import Given
from edge.advice.numerals import NUMBER

Time = Literal["now", "past", "future"]
_CODES = {"now": "invented_reading", "past": "invented_past", "future": "invented_forecast"}


class Claims:
    def __init__(self, given: Given, question: str) -> None:
        self._given = given
        self._question = question
        self._asked_numbers = {float(number) for number in re.findall(NUMBER, question)}
        self._asked_figures = list(figures_in(question))
        self._kinds = {fact.kind for fact in given.facts if fact.when != "limit"}
        self._knows_past = any(fact.when == "past" or fact.kind == "hours" for fact in given.facts)
        # An open answer may be about anything, so there a statement must say that it is about this place.
        self._open = given.topic == "other"

    def invented(self, clauses: list[Clause]) -> str | None:
        time: Time = "now"
        here = general = False
        for clause in clauses:
            time = self._time_of(clause.text) or time
            here = here or bool(words.HERE.search(clause.text))
            if not clause.stated or clause.follows_condition:
                continue
            norm = bool(words.NORM.search(clause.stated) or words.ADVICE.search(clause.stated))
            # "Tomatoes like 25 °C by day, 15 °C by night" is general to its end.
            general = norm or (general and not words.HERE.search(clause.stated) and not self._time_of(clause.stated))
            if self._bad_figure(clause.stated, time, here, general and not norm) or self._bad_state(clause, time):
                return _CODES[time]
        return None

    def _time_of(self, text: str) -> Time | None:
        if words.FUTURE.search(text):
            return "future"
        if (words.PAST_DAY if self._open else words.PAST).search(text):
            return "past"
        return "now" if words.NOW.search(text) else None

    def _bad_figure(self, text: str, time: Time, here: bool, continues_norm: bool) -> bool:
        if continues_norm:
            return False
        norm = words.NORM.search(text)
        advice, dated = words.ADVICE.search(text), words.PAST_DAY.search(text) or words.PREDICTS.search(text)
        for figure in figures_in(text):
            if self._accounts_for(figure, time, text):
                continue
            if figure.kinds == ("hours",):
                if (
                    time == "past"
                    and not self._open
                    and words.LOGGED.search(text)
                    and not (advice or words.SPAN.search(text))
                ):
                    return True
                continue
            # In "it is 31 °C which is above the ideal" the figure comes before the norm, and is a statement.
            stated_first = norm and norm.start() > figure.start and words.IS.search(text, 0, figure.start)
            if advice or (norm and not (dated or stated_first)):
                continue
            if self._is_ours(figure, text, time, here):
                return True
        return False

    def _is_ours(self, figure: Figure, text: str, time: Time, here: bool) -> bool:
        """Whether the figure is offered as one of this place."""
        if "humidity_pct" in figure.kinds and not figure.named:
            return time == "future" and bool(words.WEATHER.search(text))
        if self._open:
            return (figure.named or "temperature_c" in figure.kinds) and (here or time != "now")
        return here or time != "now" or not words.EFFECT.search(text)

    def _accounts_for(self, figure: Figure, time: Time, text: str) -> bool:
        if abs(figure.written) in self._asked_numbers:
            return True
        if any(
            abs(figure.value - asked.value) <= figure.slack and asked.kinds[0] in figure.kinds
            for asked in self._asked_figures
        ):
            return True
        # The present reading is neither last night's low nor tomorrow's, and a limit is no reading.
        if figure.kinds == ("hours",) or "change_c" in figure.kinds or words.NORM.search(text):
            barred = None
        elif time == "now":
            barred = "limit" if figure.named and words.NOW.search(text) else None
        else:
            barred = "now" if time == "past" and words.PAST_DAY.search(text) and not words.NOW.search(text) else None
        return any(figure.is_from(fact) for fact in self._given.facts if fact.when != barred)

    def _bad_state(self, clause: Clause, time: Time) -> bool:
        """A statement with no figure: "it will rain tomorrow", 土壤很干."""
        text = words.OCCASION.sub(" ", words.SEE_FORECAST.sub(" ", clause.stated))
        weather = words.WEATHER.search(text) and not words.WEATHER.search(self._question)
        if time == "future":
            if not words.FUTURE.search(text):
                return False
            # Cold or heat ahead is what a frost or heat verdict is about, and may be the grower's own news.
            expected = self._given.topic in ("frost", "heat") and not words.PREDICTS.search(text)
            warmth = words.WARMTH.search(text) and not (
                expected or words.HEDGED.search(text) or words.ADVICE.search(text)
            )
            told = words.WEATHER.search(self._question) and not words.ASKS_WEATHER.search(self._question)
            return bool((words.WEATHER.search(text) and not told) or (warmth and words.WILL.search(text)))
        if time == "past":
            if self._open and not words.PAST_DAY.search(text):
                return False
            unlogged = not self._knows_past and not words.TOLD_PAST.search(self._question)
            return bool(
                weather
                or (
                    unlogged and (words.DID.search(text) or (words.PAST_DAY.search(text) and words.WARMTH.search(text)))
                )
            )
        if self._open and not words.NOW_OR_YOURS.search(text):
            return False
        if weather and words.ASSERTED.search(text) and "illuminance_lx" not in self._kinds:
            return True
        return not words.CAUSES.search(text) and any(
            kind not in self._kinds and pattern.search(text) and not words.TOLD_SOIL.search(self._question)
            for kind, pattern in words.UNSEEN.items()
        )
