"""A person has worded these rules already, so a title has all their words, and the headings above them."""

import hashlib
import re

from okl.engine.exchange.sense import is_generic, sentences
from okl.engine.lessons.validation import LONGEST_TITLE
from okl.engine.lessons.values import Draft

_THEN, _CUT = " › ", " …"
_LINK = re.compile(r"(`+).+?\1|!?\[([^\[\]]+)\]\([^()\s]*\)|\*\*(?=\w|`)([^*]+)\*\*")


def whole_draft(words: str, under: tuple[str, ...] = (), detail: str = "") -> Draft:
    """An agent may see nothing but the title. What a title cannot hold is cut at a sentence, and is in the body."""
    above = _THEN.join(_plain(each).rstrip(":. ") for each in under)
    start, rest = f"{above}: " if above else "", sentences(_plain(words))
    title = (start + " ".join(rest)).rstrip(".: ") or words
    if len(title) <= LONGEST_TITLE:
        is_all = "](" not in words and "```" not in words
        return Draft(title=title, body=detail if is_all else f"{words}\n\n{detail}".strip())
    room, title = LONGEST_TITLE - len(_CUT), start + rest[0]
    for sentence in rest[1:]:
        if len(title) + len(sentence) >= room:
            break
        title += f" {sentence}"
    return Draft(title=title[:room] + _CUT, body=f"{start}{words}\n\n{detail}".strip())


def is_cut(draft: Draft) -> bool:
    return draft.title.endswith(_CUT)


def squeezed(text: str) -> str:
    """Spacing, letter case, emphasis and a final stop make no difference."""
    return " ".join(re.sub(r"[`*]", "", _plain(text)).casefold().replace("’", "'").split()).rstrip(".!: ")


def gist(title: str) -> str:
    """Nor do headings such as "Rules"."""
    above, colon, words = title.partition(": ")
    kept = [each for each in above.split(_THEN) if not (colon and is_generic(each))]
    return squeezed(f"{_THEN.join(kept)}{colon}{words}" if kept else words)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


def _plain(text: str) -> str:
    return " ".join(_LINK.sub(lambda found: found[2] or found[3] or found[0], text).split())
