"""What the chooser sees of a thread: named cues, and the texts to embed."""

import re
from itertools import pairwise

from okl.learning.thread import Thread

_LONGEST_REMARK = 3000
_MOST_REPLIES = 6
_MOST_CODE_TOKENS = 120

_FENCE = re.compile(r"^ {0,3}(`{3,}+)([^\n`]*+)\n(.*?)(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
_QUOTE = re.compile(r"^ {0,3}>.*", re.MULTILINE)
_LINK = re.compile(r"https?://[^\s)]+")
_MENTION = re.compile(r"(?<!\w)@[\w-]+")
_SPAN = re.compile(r"`[^`\n]+`")
_NAME = re.compile(r"\b(?:\w+[_.]\w[\w.]*+|[a-z]++[A-Z]\w*+)(?:\(\))?")
_WORD = re.compile(r"[^\W\d]+(?:'[a-z]+)?|\d+|[?!.,:]")
_CODE_TOKEN = re.compile(r"\w+|[^\w\s]")
_FILE_KINDS = {
    "test": re.compile(r"test|spec\b"),
    "docs": re.compile(r"\bdocs?/|\.(?:mdx?|rst|txt|adoc)$"),
    "config": re.compile(r"\.(?:ya?ml|json|toml)$|\.github/"),
}


def prose(body: str) -> str:
    """The writer's own sentences: no code blocks, quotations, addresses or mentions."""
    text = _QUOTE.sub("", _FENCE.sub("\n", body[:_LONGEST_REMARK]))
    return _MENTION.sub("", _LINK.sub("URL", text)).replace("’", "'").strip()


def words(text: str) -> list[str]:
    """Identifiers all read alike, so that what is learned carries over to other repositories."""
    return _WORD.findall(_NAME.sub(" _name ", _SPAN.sub(" _code ", text)).lower())


def _phrases(prefix: str, text: str) -> dict[str, float]:
    tokens = ["^", *words(text)]
    return {f"{prefix} {phrase}": 1.0 for phrase in [*tokens[1:], *map(" ".join, pairwise(tokens))]}


def cues(thread: Thread) -> dict[str, float]:
    first, *replies = thread.remarks
    found = _phrases("all", " . ".join(prose(r.body) for r in thread.remarks[:_MOST_REPLIES]))
    found |= _phrases("first", prose(first.body))
    return found
