"""Reduce a sentence to what it says: no list marker, case, emphasis, punctuation or filler words."""

import re
from dataclasses import dataclass

from .text import has_full_stop, tokens

_DIGITS = "零一二三四五六七八九"
_UNITS = {"十": 10, "百": 100, "千": 1000}
_NUMERAL = rf"[{_DIGITS}十百千]{{1,9}}"
_COUNT = rf"(?:\d{{1,4}}|{_NUMERAL})"
_MARKER = re.compile(
    rf"""[\s#>*]*(?:
        [-*+•·]\s
      | \d{{1,4}}(?:\.\d{{1,3}})*(?:\.(?!\d)|[、)）．]) | {_NUMERAL}、 | [(（\[]{_COUNT}[)）\]] | [a-z][.)]\s | [①-⑳]
      | 第{_COUNT}(?:[步条点项][:：，、\s]|[，、])
      | (?:step|tip|point|reason|步骤|建议|方法)\s?{_COUNT}[*]*[:：.]
    )""",
    re.VERBOSE,
)
_SUMMARY = re.compile(
    r"[\s#*]*(?:总之|总而言之|总的来说|总体来说|综上所述|综上|总结一下|总结来说|总结|简而言之"
    r"|(?:in (?:summary|conclusion|short)|to (?:sum up|summari[sz]e|conclude)|all in all|overall|summary)\b)"
)
_FILLER = re.compile(r"\b(?:the|your|very|really|also|so|therefore|again|and)\b|非常|十分(?!钟)|因此|所以|并且|而且|[的了很也]")
_CLAUSE_BREAK = re.compile(r"[,，;；:：、]|\band\b|并且|而且")
_ORDINAL = re.compile(rf"(?<=第){_NUMERAL}")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# A number, a spelled word, or any one Chinese character or symbol. Signs count: -5 is not 5.
_WORD = re.compile(rf"{_NUMBER.pattern}|[^\W\d_\u2e80-\U0010ffff]+|[^\s,.;:!*_\"'，。；：！、“”‘’]")


@dataclass(frozen=True)
class Sentence:
    """A sentence, list item or line, with the white space before it."""

    text: str
    rigid: bool
    marker: str
    sums_up: bool
    words: tuple[str, ...]
    clauses: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, rigid: bool) -> "Sentence":
        body = text.casefold()
        marker = _MARKER.match(body)
        body = body[marker.end() :] if marker else body
        summary = _SUMMARY.match(body)
        body = body[summary.end() :] if summary else body
        body = _ORDINAL.sub(lambda match: str(_value(match[0])), body)
        clauses = (" ".join(_words(clause)) for clause in _CLAUSE_BREAK.split(body))
        return cls(
            text, rigid, marker[0].strip() if marker else "", bool(summary), _words(body), tuple(filter(None, clauses))
        )

    @property
    def key(self) -> str:
        """Equal for sentences that say the same."""
        return " ".join(self.words)

    @property
    def shape(self) -> str:
        """Equal for sentences that differ only in their numbers."""
        return _NUMBER.sub("0", self.key)

    @property
    def tokens(self) -> float:
        return tokens(self.text)

    @property
    def has_letters(self) -> bool:
        return any(word.isalpha() for word in self.words)

    @property
    def opens_line(self) -> bool:
        return "\n" in self.text

    @property
    def is_prose(self) -> bool:
        """Whether it is a whole sentence, unlike a heading, a bare item, verse, code or a table row."""
        return not self.rigid and self.has_letters and has_full_stop(self.text)


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_FILLER.sub(" ", text)))


def _value(numeral: str) -> int:
    total = digit = 0
    for char in numeral:
        if char in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[char], 0
        else:
            digit = _DIGITS.index(char)
    return total + digit
