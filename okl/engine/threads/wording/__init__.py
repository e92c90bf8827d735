"""Turn a review thread into a lesson in the reviewer's own words."""

from okl.engine.threads.wording.drafting import word, word_text
from okl.engine.threads.wording.scope import widen
from okl.engine.threads.wording.title import clarity_of

__all__ = ["clarity_of", "widen", "word", "word_text"]
