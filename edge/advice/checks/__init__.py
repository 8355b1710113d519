"""Checks on the model's text, a sentence at a time, before it is shown. Vocabulary is in the `*_words` modules."""

from edge.advice.checks.banned import banned_in
from edge.advice.checks.checker import Checker
from edge.advice.checks.given import Fact, Given
from edge.advice.checks.heating import advises_heating, mentions_heating

__all__ = ["Checker", "Fact", "Given", "advises_heating", "banned_in", "mentions_heating"]
