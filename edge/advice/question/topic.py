"""Which of the nine topics a question is about: the decision asked for, not the first keyword. Unsure is `other`.

Takes folded, mended text with digits, from which keywords in another sense have been taken out.
"""

import re

from edge.advice.numerals import NUMBER
from edge.advice.question import detail_words as details
from edge.advice.question import topic_words as words
from edge.advice.question.period import Period
from edge.exchange import Topic

# Chinese is often typed with a space for a comma.
_CLAUSE = re.compile(r"(?:[^,.;!?。 ]|(?<=[a-z\d%]) | (?=[a-z\d])|\.(?=\d))+\??")
_DEGREES = re.compile(rf"(-?{NUMBER}) ?(?:多?度|°|deg|[cf]\b)")
_REACH = 24  # characters in which a neighbouring word still bears on a keyword
# A temperature that the grower reports with concern. From 60 up it can only be °F.
_COLD_C, _HOT_C, _FAHRENHEIT_FROM, _HOT_F = 15, 28, 60, 82


def topic_of(text: str, measures: tuple[str, ...], period: Period | None) -> Topic:
    if words.ELSEWHERE.search(text):
        return "other"
    if "watering" in measures or "spraying" in measures:
        return "history"
    decision = _decision(text)
    if decision not in words.ACTIONS and _looks_back(text, measures, period, decision):
        return "history"
    if words.KNOWLEDGE.search(text) and not words.HERE_AND_NOW.search(text):
        return "other"
    if decision == "disease" and words.OTHER_AILMENTS.search(text):
        return "other"
    return decision or _implied(text, measures) or _reading(text, measures)


def _decision(text: str) -> Topic | None:
    """The best placed of the decisions named: not as mere setting, in a clause that asks, after "should", last."""
    ranked: list[tuple[tuple[bool, ...], int, Topic]] = []
    for clause in _CLAUSE.findall(text):
        asking = bool(words.ASKING.search(clause))
        for topic, pattern in words.DECISION_PATTERNS.items():
            for found in pattern.finditer(clause):
                before = clause[max(0, found.start() - _REACH) : found.start()]
                setting = words.SETTING_BEFORE.search(before) or words.SETTING_AFTER.match(clause, found.end())
                rank = (not setting, asking, bool(words.MODAL.search(before)), topic in words.ACTIONS)
                ranked.append((rank, len(ranked), topic))
    return max(ranked)[2] if ranked else None


def _looks_back(text: str, measures: tuple[str, ...], period: Period | None, decision: Topic | None) -> bool:
    if not (measures or (period and (details.ALL_READINGS.search(text) or details.LOOKING_BACK.search(text)))):
        return False
    if details.AHEAD.search(text) or decision == "disease" or (decision and details.HARM.search(text)):
        return False
    if period and period.code != "today":
        return not words.KNOWLEDGE.search(text) or period.code != "last_night" or "昨" in text
    return (
        bool(details.LOOKING_BACK.search(text)) and not words.KNOWLEDGE.search(text) and not details.HARM.search(text)
    )


def _implied(text: str, measures: tuple[str, ...]) -> Topic | None:
    """The decision that a described state calls for."""
    if (found := _DEGREES.search(text)) and words.WORRY.search(text):
        degrees = float(found[1])
        if degrees <= _COLD_C or ("f" in text[found.end() - 1 : found.end() + 1] and degrees < _FAHRENHEIT_FROM):
            return "frost"
        if _HOT_C <= degrees < _FAHRENHEIT_FROM or degrees >= _HOT_F:
            return "heat"
    for topic, pattern in words.STATE_PATTERNS.items():
        if pattern.search(text) and (topic != "frost" or set(measures) <= {"temperature_c"}):
            return topic
    if details.NIGHT_AHEAD.search(text) and (measures == ("temperature_c",) or words.WORRY.search(text)):
        return "frost"
    return None


def _reading(text: str, measures: tuple[str, ...]) -> Topic:
    if measures == ("sun",):
        return "reading"
    if details.AHEAD.search(text) or words.KNOWLEDGE.search(text):
        return "other"
    if details.ALL_READINGS.search(text):
        return "reading"
    return "reading" if measures and (details.WANTS_A_VALUE.search(text) or len(text) <= _REACH // 2) else "other"
