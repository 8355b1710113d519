"""Stream text through, and stop at a sentence that has been said twice already."""

from collections import Counter


class Trimmer:
    """Filters one answer. What `feed` has returned is never taken back."""

    def __init__(self) -> None:
        self.stopped = False
        self.trimmed_chars = 0
        self._sentence = ""
        self._seen: Counter[str] = Counter()

    def feed(self, chunk: str) -> str:
        """Take the next piece of the answer and return the text that is now safe to show."""
        shown = ""
        for char in chunk:
            self._sentence += char
            if char in "。！？.!?\n" or self.stopped:
                shown += self.finish()
        return shown

    def finish(self) -> str:
        """End the answer and return what was still held back."""
        sentence, self._sentence = self._sentence, ""
        key = sentence.strip()
        self._seen[key] += len(key) > 6
        self.stopped |= self._seen[key] > 2
        if self.stopped or self._seen[key] > 1:
            self.trimmed_chars += len(sentence)
            return ""
        return sentence


def trim(text: str) -> str:
    """Return a whole answer without its repetition."""
    trimmer = Trimmer()
    return trimmer.feed(text) + trimmer.finish()
