"""Turn a review thread into a lesson that makes sense without it, using only what was said."""

from okl.learning.wording.drafting import stands_alone, word, word_text
from okl.learning.wording.scope import widen

__all__ = ["stands_alone", "widen", "word", "word_text"]
