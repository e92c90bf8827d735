"""Turn a review thread into a lesson that makes sense without it, using only what was said."""

from okl.learning.wording.drafting import word, word_text
from okl.learning.wording.scope import widen
from okl.learning.wording.standing import stands_alone

__all__ = ["stands_alone", "widen", "word", "word_text"]
