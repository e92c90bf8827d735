"""Turn a review thread into a lesson that makes sense without it, using only what was said."""

from okl.engine.threads.wording.drafting import word, word_text
from okl.engine.threads.wording.scope import widen
from okl.engine.threads.wording.standing import stands_alone

__all__ = ["stands_alone", "widen", "word", "word_text"]
