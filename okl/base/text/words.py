"""Split prose and code into comparable words: `getUserNames` and "user name" share two."""

import re
from functools import lru_cache
from itertools import chain

_TOKEN = re.compile(r"(\w{1,80})\w*")  # the start of a very long one is enough
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_ENDINGS = ("ement", "ment", "ness", "ing", "ion", "ity", "ed", "ly")


def words(text: str) -> list[str]:
    """Lower-case stems in order. A compound name also appears whole, marked by a leading `=`."""
    return list(chain.from_iterable(map(words_in, _TOKEN.findall(text))))


@lru_cache(maxsize=65536)
def words_in(token: str) -> tuple[str, ...]:
    if token.isascii():
        if token.isalpha() and token[1:].islower():  # as most are
            return (_stem(token.lower()),)
        parts = _PART.findall(token)
        stems = tuple(_stem(part.lower()) for part in parts if len(part) > 1)
        whole = token.replace("_", "").lower()
        return stems if len(whole) < 3 or [whole] == [p.lower() for p in parts] else (*stems, f"={whole}")
    if _UNSPACED_SCRIPT.search(token):
        return tuple(word for part in _PART.findall(token) for word in _unspaced(part))
    return tuple(part for part in token.casefold().split("_") if len(part) > 1)


def _unspaced(run: str) -> list[str]:
    """Chinese and Japanese have no spaces, so pairs of characters stand in for words."""
    return [_stem(run.lower())] if run.isascii() else [run[i : i + 2] for i in range(max(len(run) - 1, 1))]


def _stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word[-1] == "s" and word[-2] not in "sui":
        word = word[:-1]
    if word.endswith("ization"):
        return word[:-5]
    for ending in _ENDINGS if word.endswith(_ENDINGS) else ():
        if word.endswith(ending) and len(word) - len(ending) >= (3 if ending in ("ing", "ed") else 5):
            word = word[: -len(ending)]
            if len(word) > 3 and word[-1] == word[-2] and word[-1] not in "lsfz":
                word = word[:-1]
            break
    return word[:-1] if len(word) > 3 and word[-1] == "e" else word
