"""Remove repetition from a language model's output as it streams. Standard library only."""

from .trimmer import Trimmer, trim

__all__ = ["Trimmer", "trim"]
