"""Reads a question into its parts. A follow-up takes from the question before it only what it leaves unsaid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edge.advice.crops import Crop, crop_in, other_plant_in
from edge.advice.numerals import with_digits
from edge.advice.question import detail_words as words
from edge.advice.question.detail_words import Ask
from edge.advice.question.needs import figure_asked, is_emergency
from edge.advice.question.period import Period, period_in
from edge.advice.question.spelling import mended
from edge.advice.question.topic import topic_of
from edge.advice.question.topic_words import DISMISSED, ELSEWHERE, FALSE_FRIENDS, KNOWLEDGE
from edge.advice.question.zones import decides_outdoors, is_outdoors, zones_in
from edge.advice.text import fold, is_han
from edge.exchange import Language, Topic

# A follow-up is at most this many words longer than what it names; two Chinese characters count as a word.
_FOLLOW_UP_WORDS = 3
_SYMBOLS = re.compile(r"\b(?:vpd|ph|ec|co|rh|gdd|delta t)\b")


@dataclass(frozen=True)
class Understanding:
    language: Language
    topic: Topic = "other"
    zones: tuple[str, ...] = ()  # configured names or "outdoor", in the order named
    unknown_zone: str | None = None  # the words for a numbered house that is not configured
    crop: Crop | None = None
    unknown_crop: str | None = None  # a plant that is not in our table, when no known crop is named
    measures: tuple[str, ...] = ()  # for a reading or history; none means all
    period: Period | None = None  # for history
    disease: str | None = None
    later: bool = False  # the decision is for another time than now
    reverse: bool = False  # asks about stopping or closing
    just_did: bool = False  # the grower says that the watering or spraying was done today
    asks: Ask | None = None  # a figure that we do not give, or a command that we cannot carry out
    emergency: bool = False

    @property
    def zone(self) -> str | None:
        return self.zones[0] if self.zones else None


def understand(
    text: str, zones: Sequence[str], previous: Understanding | None = None, default_language: Language = "zh"
) -> Understanding:
    folded = fold(text)
    whole = with_digits(mended(folded))
    asked = FALSE_FRIENDS.sub("~", DISMISSED.sub(",", whole))
    measures, period = _measures(asked), period_in(asked)
    topic, asks = topic_of(asked, measures, period), figure_asked(asked, measures)
    if asks in ("dose", "fertiliser_rate"):
        topic = "other"
    named, unknown_zone = zones_in(DISMISSED.sub(",", folded), zones)
    crop = crop_in(asked.replace("~", " ")) or crop_in(whole)
    found = Understanding(
        language=_language(folded, zones) or (previous.language if previous else default_language),
        topic=topic,
        zones=named,
        unknown_zone=unknown_zone,
        crop=crop,
        unknown_crop=None if crop else other_plant_in(DISMISSED.sub(",", folded)),
        measures=measures,
        period=period,
        disease=next((name for name, pattern in words.DISEASES.items() if pattern.search(asked)), None),
        later=bool(words.LATER.search(asked)) and not words.NOW.search(asked),
        reverse=topic in words.STOPPING and _is_reverse(asked, topic),
        just_did=topic in words.JUST_DID and bool(words.JUST_DID[topic].search(words.NOT_DONE.sub("~", asked))),
        asks=asks,
        emergency=is_emergency(whole),
    )
    if previous:
        found = _following(previous, found, asked)
    # "Cold outside, should I vent?" is about the house.
    outdoors = is_outdoors if found.topic in ("reading", "history") else decides_outdoors
    if found.topic not in ("ventilate", "disease", "other") and not (named or unknown_zone) and outdoors(asked):
        found = replace(found, zones=("outdoor",), unknown_zone=None)
    return replace(
        found,
        measures=found.measures if found.topic in ("reading", "history") else (),
        period=found.period if found.topic == "history" else None,
        later=found.later and found.topic not in ("reading", "history", "other"),
    )


def _language(folded: str, zones: Sequence[str]) -> Language | None:
    """A zone's name or a symbol such as VPD belongs to neither language."""
    for zone in zones:
        folded = folded.replace(fold(zone), " ") if zone.strip() else folded
    han, english = sum(map(is_han, folded)), len(re.findall("[a-z]{2,}", _SYMBOLS.sub(" ", folded)))
    if not (han or english):
        return None
    return "zh" if han > english or (han and english < 3) else "en"


def _is_reverse(text: str, topic: Topic) -> bool:
    """Stopping is named and starting is not: "open or close?" is asked the usual way round."""
    text, stops = words.STOPPING[topic].subn("~", words.AS_IT_STANDS.sub(",", text))
    return bool(stops) and not words.STARTING.search(text)


def _measures(text: str) -> tuple[str, ...]:
    done = tuple(name for name, pattern in words.LAST_DONE.items() if pattern.search(text))
    if done and not words.DECIDING.search(text):
        return done
    found: list[str] = []
    for names, pattern in words.MEASURES:
        text, count = pattern.subn("~", text)
        found += names if count else ()
    # In 地温多少度 the degrees are the soil's.
    if "temperature_c" in found and {"soil_temperature_c", "dew_point", "wet_bulb", "gdd"} & set(found):
        found = found if words.AS_WELL.search(text) else [name for name in found if name != "temperature_c"]
    return tuple(dict.fromkeys(found))


def _following(previous: Understanding, found: Understanding, text: str) -> Understanding:
    # The talk stays in its house until another house or crop is named.
    if not (found.zone or found.unknown_zone or found.crop):
        outdoors = previous.zone == "outdoor" and not (_is_elliptical(found, text) and not words.INDOORS.search(text))
        zones = () if outdoors else previous.zones
        found = replace(found, zones=zones, crop=previous.crop if found.topic != "other" else None)
        if found.topic != "other" or _is_elliptical(found, text):
            found = replace(found, unknown_zone=previous.unknown_zone)
    if words.WHY.search(text):
        return replace(previous, language=found.language, emergency=found.emergency)
    if not _is_elliptical(found, text):
        return found
    return replace(
        found,
        topic=_topic_following(previous, found, text),
        crop=found.crop or (None if found.zone != previous.zone else previous.crop),
        measures=found.measures or previous.measures,
        period=found.period or previous.period,
        disease=found.disease or previous.disease,
        later=found.later or (previous.later and not words.NOW.search(text)),
        asks="forecast" if _asks_ahead(previous, text) else found.asks or previous.asks,
    )


def _is_elliptical(found: Understanding, text: str) -> bool:
    """Little more than a zone, crop, time or measure: 那二号棚呢, "and yesterday?"."""
    if found.topic not in ("other", "reading", "history") or ELSEWHERE.search(text) or KNOWLEDGE.search(text):
        return False
    named = found.zone or found.unknown_zone or found.crop or found.period or found.measures
    timed = words.LATER.search(text) or words.NOW.search(text) or is_outdoors(text) or words.INDOORS.search(text)
    rest = words.FILLER.sub(" ", text)
    length = sum(map(is_han, rest)) / 2 + len(re.findall("[a-z]+", rest))
    if words.FOLLOW_UP.search(text):
        return bool(named or timed) and length <= _FOLLOW_UP_WORDS
    return bool(named or timed) and not found.measures and length <= _FOLLOW_UP_WORDS / 2


def _asks_ahead(previous: Understanding, text: str) -> bool:
    return previous.topic in ("reading", "history") and bool(words.AHEAD.search(text))


def _topic_following(previous: Understanding, found: Understanding, text: str) -> Topic:
    if _asks_ahead(previous, text):
        return "other"
    if previous.topic == "history":
        return "reading" if words.NOW.search(text) else "history"
    looks_back = found.period is not None and found.period.code != "today" and not found.later
    if found.measures or previous.topic == "reading":
        return "history" if looks_back or found.topic == "history" else "reading"
    return "history" if looks_back and previous.topic in ("frost", "heat") else previous.topic
