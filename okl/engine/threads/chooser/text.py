"""Take a review remark apart into the writer's own words and the code beside them."""

import re

_LONGEST_REMARK = 3000

_FENCE = re.compile(r"^ {0,3}(`{3,}+)([^\n`]*+)\n(.*?)(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
_QUOTE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_LINK = re.compile(r"https?://[^\s)]+")
_MENTION = re.compile(r"(?<!\w)@[\w-]+")
_SPAN = re.compile(r"`[^`\n]+`")
_NAME = re.compile(r"\b(?:[^\W_]*+[_.]\w[\w.]*+|[a-z]++[A-Z]\w*+)(?:\(\))?")
_WORD = re.compile(r"[^\W\d]+(?:'[a-z]+)?|\d+|[?!.,:]")
_STRUCK = re.compile(r"~~[^~]++~~")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?= ?[-*] )")


def prose(body: str) -> str:
    """The writer's own sentences: no code blocks, quotations, addresses or mentions."""
    text = _QUOTE.sub("", _FENCE.sub("\n", body[:_LONGEST_REMARK]))
    return _MENTION.sub("", _LINK.sub("URL", text)).replace("’", "'").strip()


def sentences(body: str) -> list[str]:
    """Without what the writer struck out, and without emphasis marks."""
    text = _STRUCK.sub("", prose(body)).replace("**", "")
    return [" ".join(sentence.split()) for sentence in _SENTENCE_END.split(text)]


def words(text: str) -> list[str]:
    """Identifiers all read alike, so that what is learned carries over to other repositories."""
    return _WORD.findall(_NAME.sub(" _name ", _SPAN.sub(" _code ", text)).lower())


def suggestion(body: str) -> str | None:
    """The code in the first suggestion block."""
    blocks = _FENCE.finditer(body[:_LONGEST_REMARK])
    return next((block[3] for block in blocks if block[2].strip() == "suggestion"), None)
