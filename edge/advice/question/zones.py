"""Which zone a question names. 2号棚, 二号棚 and "house 2" are one house; a house that is not configured is never
taken for one that is."""

import re
from collections.abc import Sequence

from edge.advice.numerals import with_digits
from edge.advice.question.detail_words import INDOORS
from edge.advice.text import either, fold, terms

_HOUSE = either("(?:green|glass|hoop)?_?house (?:poly)?_?tunnel zone bay block field plot shed gh")
_PENG = either("(?:大|暖|拱)?棚 温室 区 地块?")
_NUMBERED = terms(rf"""
    (?<![\d.])第?(\d{{1,3}})_?[号#]_?{_PENG} 第(\d{{1,3}})[个座]?{_PENG} (?<![\d.])(\d{{1,3}})(?:棚|区)
    (?:大?棚|温室)(\d{{1,3}})(?:号|(?=[的里呢现温湿]|$)) ^那?(\d{{1,3}})号(?=[呢的里]|$) (?<![a-z])([a-h])号?{_PENG}
    {_HOUSE}[_-]?(?:no\.?_?|number_|#)?(\d{{1,3}})(?![\d°%]|\.\d|_?(?:degrees|deg|percent|days?|hours?|[cf]\b))
    {_HOUSE}_([b-h]|a(?=$|[?,.])) (?:no\.?_?|number_|#)(\d{{1,3}})_{_HOUSE} (\d{{1,3}})(?:st|nd|rd|th)_{_HOUSE}
""")
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th"}
_ORDINAL = terms(" ".join(_ORDINALS))
_OUTDOOR = terms("棚外 室外 户外 外[面边头] outside outdoors?")


def zone_in(text: str, zones: Sequence[str]) -> tuple[str | None, str | None]:
    """The configured zone that folded text names, or else the words that name a house we do not know."""
    digits = _plain(text)
    names = {zone: _plain(fold(zone)) for zone in zones}
    for zone in sorted(zones, key=len, reverse=True):
        if names[zone] and not names[zone].isdigit() and _stands_alone(names[zone], digits):
            return zone, None
    if found := _NUMBERED.search(digits):
        same = [zone for zone in zones if _label(names[zone]) == _label(found[0])]
        return (same[0], None) if len(same) == 1 else (None, found[0].strip())
    return None, None


def is_outdoors(text: str) -> bool:
    return bool(_OUTDOOR.search(text)) and not INDOORS.search(text)


def _plain(folded: str) -> str:
    return _ORDINAL.sub(lambda found: _ORDINALS[found[0]], with_digits(folded).replace("_", " "))


def _stands_alone(name: str, text: str) -> bool:
    """1号棚 is not in 11号棚, nor "main" in "remain"."""
    before = r"(?<!\d)" if name[0].isdigit() else "(?<![a-z])" if name[0].isascii() else ""
    after = r"(?! ?\d{1,3}(?![\d.度°%]))(?![a-z\d])" if name[-1].isascii() else r"(?!\d{1,3}号)"
    return re.search(before + re.escape(name) + after, text) is not None


def _label(name: str) -> str | None:
    """The number or letter that tells this house from the others."""
    if number := re.search(r"\d+", name):
        return number[0].lstrip("0")
    letter = re.search("(?<![a-z])[a-h](?![a-z])", name)
    return letter[0] if letter else None
