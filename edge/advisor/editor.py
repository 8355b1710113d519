"""Put an answer together from our own statements and those of the model's sentences that pass the checks.

Nothing is said twice, and advice to heat is followed by the carbon monoxide warning, whoever gave it.
"""

import time
from collections.abc import Callable

from edge.advice.checks import Checker, advises_heating
from edge.advice.phrase import Phrase
from edge.exchange import Language
from edge.wording import word

_IN_ITS_PLACE = {
    "invented_forecast": "safety.no_forecast",
    "pesticide_dose": "safety.see_label",
    "fertiliser_rate": "safety.see_fertiliser_label",
    "water_amount": "safety.no_water_amount",
    "banned_pesticide": "safety.use_registered",
    "claimed_action": "safety.no_control",
    "diagnosis": "safety.no_diagnosis",
}
_PATIENCE = 4  # sentences dropped in a row, after which more are not worth waiting for


class Editor:
    def __init__(self, language: Language, on_text: Callable[[str], None]) -> None:
        self._language, self._on_text = language, on_text
        self._gap = ""  # the line break in front of a dropped sentence goes to the next one
        self._dropped_in_a_row = 0
        self.text = ""
        self.first_text_at: float | None = None
        self.offered = self.kept = 0
        self.dropped: list[str] = []

    def state(self, *phrases: Phrase) -> None:
        """Say these in our own words, as one piece."""
        if (text := word(self._language, *phrases)) not in self.text:
            self._gap = self._gap if "\n" in self._gap else self._space()
            self._show(text)

    def review(self, sentence: str, checker: Checker, opening: str, reasons: tuple[Phrase, ...]) -> bool:
        """Show the model's sentence or drop it, and say whether to go on. `reasons` stand in for a bad first one."""
        body = sentence.lstrip()
        gap, first = sentence[: len(sentence) - len(body)], not self.offered
        self.offered += 1
        if first and opening:
            if body in self.text:  # it began by repeating the verdict
                self.state(*reasons)
                return True
            body = body if "\n" in gap or body.startswith(opening) else opening + self._space() + body
        self._gap = max(self._gap, self._space() if first else gap, key=lambda blank: (blank.count("\n"), len(blank)))

        if fault := checker.check(body):
            self.dropped.append(fault)
            self._dropped_in_a_row += 1
            self.state(*(reasons if first else ()))
            if fault in _IN_ITS_PLACE:
                self.state(Phrase(_IN_ITS_PLACE[fault]))
        else:
            self.kept += 1
            self._dropped_in_a_row = 0
            self._show(body)
        return self._dropped_in_a_row < _PATIENCE

    def _space(self) -> str:
        return "" if self._language == "zh" else " "

    def _show(self, text: str) -> None:
        piece = self._gap + text if self.text else text
        self._gap = ""
        self.text += piece
        self.first_text_at = self.first_text_at or time.monotonic()
        self._on_text(piece)
        if advises_heating(text):
            self.state(Phrase("safety.carbon_monoxide"))
