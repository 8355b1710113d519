"""Show that the trimmer's time is linear and its memory bounded, on text that never lets it stop.

Exits 1 if time per token at 1 MB is over twice that at 100 KB or over 1 ms, or if memory keeps growing.
"""

import gc
import random
import string
import sys
import time
from collections.abc import Callable

from edge.trim import Trimmer

SIZES_KB = (10, 100, 1000)


def word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 8)))


def hanzi(rng: random.Random) -> str:
    return chr(0x4E00 + rng.randrange(3000))


# Name: (characters a token, the next piece of text).
TEXTS: dict[str, tuple[int, Callable[[random.Random], str]]] = {
    "English": (4, lambda rng: word(rng) + (". " if rng.random() < 0.07 else " ")),
    "English, unpunctuated": (4, lambda rng: word(rng) + " "),
    "Chinese": (2, lambda rng: hanzi(rng) + ("。" if rng.random() < 0.04 else "")),
    "Chinese, unpunctuated": (2, hanzi),
}


def write(piece: Callable[[random.Random], str], size_kb: int) -> str:
    rng, pieces, size_bytes = random.Random(size_kb), [], 0
    while size_bytes < size_kb * 1000:
        pieces.append(piece(rng))
        size_bytes += len(pieces[-1].encode())
    return "".join(pieces)


def retained_kb(root: object) -> float:
    """The size of every object that the root keeps alive, classes aside."""
    seen, pending, size_bytes = set(), [root], 0
    while pending:
        item = pending.pop()
        if id(item) not in seen and not isinstance(item, type):
            seen.add(id(item))
            size_bytes += sys.getsizeof(item)
            pending += gc.get_referents(item)
    return size_bytes / 1000


def measure(text: str, token_chars: int) -> tuple[float, float]:
    """Milliseconds of processor time a token, and the memory held at the end."""
    trimmer, started_s = Trimmer(), time.process_time()
    for start in range(0, len(text), token_chars):
        trimmer.feed(text[start : start + token_chars])
    elapsed_s = time.process_time() - started_s
    if trimmer.stopped:
        raise SystemExit("The trimmer stopped on text that has no loop.")
    return 1000 * elapsed_s * token_chars / len(text), retained_kb(trimmer)


def main() -> int:
    passed = True
    for name, (token_chars, piece) in TEXTS.items():
        figures = [measure(write(piece, size_kb), token_chars) for size_kb in SIZES_KB]
        cells = (
            f"{size} KB: {ms:.3f} ms/token, {kb:.0f} KB held" for size, (ms, kb) in zip(SIZES_KB, figures, strict=True)
        )
        print(f"{name:22}", *cells, sep=" | ", flush=True)
        (middle_ms, middle_kb), (large_ms, large_kb) = figures[1:]
        passed &= large_ms <= min(1, 2 * middle_ms) and large_kb <= 1.5 * middle_kb
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
