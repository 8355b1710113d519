"""The quilt, growth stages, crops of the farm's own, and EC and pH, as a grower asks about them."""

from typing import get_args

import pytest
from pydantic import ValidationError

from edge.agronomy.crops import CROPS
from edge.agronomy.stages import Stage, has_stage, thresholds_at
from edge.config.places import Zone
from tests.support.situations import Staged, air, at, dry_soil, reading

LIFT, LOWER = "现在能揭棉被吗", "Should I lower the quilt?"


def house(clock, degrees, change_per_h=0, outdoors=None, **zone):
    """On 8 January the sun is up from 07:22 to 16:59."""
    outside = [] if outdoors is None else [reading("temperature_c", outdoors, zone="outdoor", sensor="yard")]
    staged = Staged([*air(degrees, 70), *outside], at(clock), zones=[{"crop": "tomato", **zone}])
    return staged.past(lambda time: (degrees + change_per_h * (time - staged.now).total_seconds() / 3600, 70), hours=1)


@pytest.mark.parametrize(
    ("staged", "verdict", "reason"),
    [
        (("06:30", 12), "wait", "before_sunrise"),
        (("07:40", 12), "wait", "sun_too_low"),
        (("08:10", 12), "go", "sun_on_the_roof"),
        (("08:10", 8), "wait", "sun_too_low"),
        (("08:10", 12, 0, -18), "wait", "sun_too_low"),
        (("08:50", 12, 0, -18), "go", "sun_on_the_roof"),
        (("08:10", 12, -3), "check", "cooling"),
        (("08:50", 8), "go", "sun_on_the_roof"),
        (("08:50", -3, 0, -22), "check", "air_cold"),
        (("12:00", -3, 0, -22), "check", "air_cold"),
        (("12:00", 8), "check", "air_cold"),
        (("12:00", 14), "go", "daylight_left"),
        (("13:00", 9, -1), "wait", "keep_warmth"),
        (("15:00", 17), "go", "daylight_left"),
        (("15:00", 17, -2), "wait", "keep_warmth"),
        (("16:20", 22, -2), "check", "still_warm"),
        (("16:20", 17), "wait", "keep_warmth"),
        (("22:00", 14), "wait", "keep_warmth"),
        (("03:00", 24), "check", "still_warm"),
    ],
)
def test_the_quilt_goes_by_the_sun_the_temperature_and_its_trend(staged, verdict, reason):
    reply = house(*staged).ask(LIFT)
    assert (reply.topic, reply.verdict, reply.reasons[0].code) == ("quilt", verdict, reason)
    assert house(*staged).ask(LOWER).verdict == {"go": "check"}.get(verdict, verdict)


def test_the_grower_sets_when_the_quilt_comes_down():
    assert house("16:20", 20, thresholds={"quilt_down_c": 21}).ask(LOWER).answer.startswith("By now the quilt")


@pytest.mark.parametrize("question", ["下雪了能揭棉被吗", "棉被上有人，能卷棉被吗", "刮大风呢能拉棉被吗", "别揭棉被"])
def test_the_quilt_is_never_lifted_against_what_was_said(question):
    assert house("10:00", 16).ask(question).verdict != "go"


@pytest.mark.parametrize("question", ["今晚要不要盖棉被", "刚拉开棉被，能放风吗", "现在能拉开吗"])
def test_other_talk_of_covers_keeps_its_topic(question):
    assert house("10:00", 16).ask(question).topic in ("frost", "ventilate")


@pytest.mark.parametrize("stage", get_args(Stage))
def test_thresholds_keep_their_order_at_every_stage(stage):
    for crop in (crop for crop in (None, *CROPS.values()) if has_stage(crop, stage)):
        t = thresholds_at(crop, stage)
        assert t.freeze_c < t.chill_c <= t.night_min_c <= t.day_min_c < t.day_max_c < t.heat_c, crop
        assert t.soil_depletion > 0


def test_a_stage_shifts_the_verdict_and_the_growers_own_threshold_stands():
    def risk(**zone):
        return house("22:00", 11.5, **zone).ask("今晚会冻吗").verdict

    assert (risk(), risk(stage="flowering")) == ("moderate", "high")
    assert risk(stage="flowering", thresholds={"chill_c": 8}) == "low"


def test_only_a_crop_that_rests_may_be_dormant():
    assert Zone(crop="grape", stage="dormant").limits == Zone(crop="dormant_grape").limits
    with pytest.raises(ValidationError, match="is for grape and wheat"):
        Zone(crop="tomato", stage="dormant")


@pytest.mark.parametrize(
    ("crop", "question"), [("豆角", "芸豆能浇水吗"), ("秋葵", "秋葵能浇水吗"), ("okra", "water the okra now?")]
)
def test_a_zone_is_found_by_its_crop_whether_or_not_we_list_it(crop, question):
    zones = [{"name": "甲", "crop": "tomato"}, {"name": "乙", "crop": crop, "thresholds": {"chill_c": 12}}]
    reply = Staged([*air(zone="乙"), dry_soil(zone="乙")], at("10:30"), zones=zones).ask(question)
    assert (reply.zone, reply.verdict) == ("乙", "go")


@pytest.mark.parametrize(
    ("zone", "message"),
    [({"crop": "秋葵"}, "Give it its own"), ({"crop": "tomatto", "thresholds": {"chill_c": 8}}, "tomato")],
)
def test_an_unlisted_crop_needs_thresholds_and_a_slip_is_no_crop(zone, message):
    with pytest.raises(ValidationError, match=message):
        Zone(**zone)


@pytest.mark.parametrize(
    ("quantity", "value", "in_soil", "thresholds", "said"),
    [
        ("ph", 4.9, True, {}, "low (acid) for tomato"),
        ("ph", 8.2, True, {}, "high (alkaline)"),
        ("ph", 6.4, False, {}, "suits tomato"),
        ("ec_us_cm", 2800, True, {}, "high for tomato, over 2500"),
        ("ec_us_cm", 380, True, {}, "cannot show that the level is right"),
        ("ec_us_cm", 2800, False, {}, "cannot show that the level is right"),
        ("ec_us_cm", 380, True, {"min_ec_us_cm": 500}, "low for tomato, under 500"),
        ("ec_us_cm", 2800, False, {"max_ec_us_cm": 3500}, "within the limits set"),
    ],
)
def test_ec_and_ph_are_judged_as_far_as_the_probe_allows(quantity, value, in_soil, thresholds, said):
    readings = [reading(quantity, value, sensor="probe"), *([dry_soil()] if in_soil else [])]
    staged = Staged(readings, zones=[{"crop": "tomato", "thresholds": thresholds}])
    assert said in staged.ask("What is the pH?" if quantity == "ph" else "What is the EC now?").answer
