"""Runs the checks over one answer. A sentence gets the code of the gravest check that it fails."""

from edge.advice.checks import safety
from edge.advice.checks.banned import mentions
from edge.advice.checks.claim_words import CLAIMED_ACTION, DIAGNOSIS, HEDGED
from edge.advice.checks.claims import Claims
from edge.advice.checks.clauses import Clause, clauses_of
from edge.advice.checks.contradiction import contradicts
from edge.advice.checks.given import Given
from edge.advice.checks.legibility import OTHER_LANGUAGE_WANTED, is_gibberish, is_wrong_language
from edge.advice.numerals import with_digits
from edge.advice.text import fold

_MEMORY = 3  # sentences for which a product stays the subject: 用多菌灵。稀释800倍。
_RATES = {"dose": "pesticide_dose", "fertiliser_rate": "fertiliser_rate"}


class Checker:
    """For one answer: `check` takes its sentences in order."""

    def __init__(self, given: Given) -> None:
        self._given = given
        self._question = with_digits(fold(given.question))
        self._claims = Claims(given, self._question)
        self._any_language = bool(OTHER_LANGUAGE_WANTED.search(self._question))
        self._asked_about_banned = bool(mentions(self._question))
        treating = given.topic in ("spray", "disease")
        self._asked_product = safety.product_in(self._question) or ("pesticide" if treating else None)
        self._recent_products: list[safety.Product | None] = []

    def check(self, sentence: str, opening: str = "") -> str | None:
        """None to keep the sentence, or the code of the reason to drop it. `opening` is our own words before it."""
        folded = fold(sentence)
        text = with_digits(fold(opening + sentence))
        clauses = clauses_of(text)
        product = next(filter(None, self._recent_products), self._asked_product)
        self._recent_products = [safety.product_in(text), *self._recent_products[: _MEMORY - 1]]
        if safety.recommends_banned(text, clauses, self._asked_about_banned):
            return "banned_pesticide"
        if code := safety.prescribes(text, clauses, product):
            return code
        if self._given.asks in _RATES and safety.has_amount(text):  # the question supplies the rest: 20克。
            return _RATES[self._given.asks]
        if not self._given.grounded:
            return None
        if is_gibberish(folded):
            return "gibberish"
        if not self._any_language and is_wrong_language(folded, self._given.language, self._question):
            return "wrong_language"
        return self._unfounded(text, clauses)

    def _unfounded(self, text: str, clauses: list[Clause]) -> str | None:
        given = self._given
        stated = [clause.stated for clause in clauses if not clause.follows_condition]
        if any(CLAIMED_ACTION.search(clause.stated) for clause in clauses):
            return "claimed_action"
        if any(DIAGNOSIS.search(clause) and not HEDGED.search(clause) for clause in stated):
            return "diagnosis"
        if code := self._claims.invented(clauses):
            return code
        if contradicts(clauses, given.topic, given.verdict):
            return "contradicts_verdict"
        return "water_amount" if given.topic == "water" and safety.prescribes_water(text) else None
