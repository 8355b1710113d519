"""What code alone has to say to a question: which zone it is about, the verdict or report, and what to beware of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from edge.advice import reports
from edge.advice.checks import banned_in
from edge.advice.phrase import Phrase
from edge.advice.question import Understanding
from edge.advice.situation import Situation
from edge.advice.verdicts import DECISIONS, decide
from edge.advisor.survey import Survey
from edge.config.places import Zone
from edge.exchange import Call
from sensors.reading import OUTDOOR, Reading

_DECLINED = {
    "forecast": "safety.no_forecast",
    "dose": "safety.see_label",
    "fertiliser_rate": "safety.see_fertiliser_label",
    "water_amount": "safety.no_water_amount",
}


@dataclass(frozen=True)
class Findings:
    situation: Situation
    lead: tuple[Phrase, ...]  # said at once
    settled: bool = False  # the lead is the whole answer
    call: Call | None = None
    reasons: tuple[Phrase, ...] = ()
    action: Phrase | None = None
    others: tuple[Situation, ...] = ()  # further zones that a report covers

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(dict.fromkeys(each for place in (self.situation, *self.others) for each in place.readings))


def zones_meant(zones: Sequence[Zone], understood: Understanding, given: str | None) -> Sequence[Zone]:
    """The zone named in the question, else the one given with it, else those growing its crop, else all."""
    if understood.zone == OUTDOOR and understood.topic in ("reading", "history"):
        return [Zone.model_construct(name=OUTDOOR, structure="field")]
    for name in (understood.zone, given):
        if named := [zone for zone in zones if zone.name == name]:
            return named
    return [zone for zone in zones if understood.crop and zone.crop_info == understood.crop] or zones


def find(text: str, understood: Understanding, meant: Sequence[Zone], names: list[str], survey: Survey) -> Findings:
    """`names` are all the farm's zones. With several, an answer says which one it is about."""
    situation = survey.situation(meant[0], understood.crop)
    topic = understood.topic
    if understood.emergency:
        return Findings(situation, (Phrase("safety.emergency"),), settled=True)
    if understood.unknown_zone and topic != "other":
        lead = Phrase("verdicts.no_such_zone", named=understood.unknown_zone, zones=names)
        return Findings(situation, (lead,), settled=True, call="unknown" if topic in DECISIONS else None)

    def label(place: Situation) -> list[Phrase]:
        return [Phrase("reports.zone", zone=place.zone)] if [place.zone] != names else []

    if topic in ("reading", "history"):
        others = tuple(survey.situation(zone) for zone in meant[1:])
        said: list[Phrase] = []
        for place in (situation, *others):
            said += label(place)
            if topic == "reading":
                said += reports.present(place, understood.measures)
            else:
                said += reports.past(place, understood, partial(survey.series, place.zone))
        return Findings(situation, tuple(said), settled=True, others=others)

    cautions = tuple(_cautions(text, understood))
    if topic not in DECISIONS:
        return Findings(situation, cautions)
    verdict = decide(topic, situation, named_disease=understood.disease, later=understood.later)
    only_now = [Phrase("verdicts.only_now")] if understood.later and topic != "frost" else []
    said = [*cautions, *only_now, *label(situation), verdict.summary]
    # Where there is no call to explain, a model could only make one up.
    if settled := verdict.call in (None, "unknown"):
        said += [*verdict.reasons, verdict.action]
    return Findings(situation, tuple(said), settled, verdict.call, verdict.reasons, verdict.action)


def _cautions(text: str, understood: Understanding) -> Iterator[Phrase]:
    if banned := banned_in(text):
        yield Phrase("safety.banned", names=banned)
    elif understood.asks and (understood.asks, understood.topic) != ("forecast", "frost"):  # frost says it itself
        yield Phrase(_DECLINED[understood.asks])


def warnings(findings: Findings, understood: Understanding, meant: Sequence[Zone]) -> Iterator[Phrase]:
    situation = findings.situation
    if any(reading.simulated for reading in findings.readings):
        yield Phrase("notices.simulated")
    if situation.sun.assumed and (findings.reasons or understood.topic == "history"):
        yield Phrase("notices.no_site")
    if not situation.clock_is_set:
        yield Phrase("reasons.clock_unset")
    if len(meant) > 1 and findings.reasons:
        yield Phrase("notices.zone_assumed", zone=situation.zone)
