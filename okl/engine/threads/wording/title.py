"""A title is the remark's plainest advice, in whole sentences that are never rewritten."""

import re
import textwrap
from functools import lru_cache

from okl.engine.threads.advice import any_of, has_a_subject, plain_advice, sided_names, states_a_rule
from okl.engine.threads.markdown import ADDRESS, Sentence, parse

_LONGEST_PAIR, _LONGEST_TITLE = 160, 240
_LEANS_BACK = any_of(
    r"\b(?:it|this|that|these|those|them|they|one|so|also|instead(?! of))\b", r"^(?:and|but|then|or)\b"
)
_OF_THE_MOMENT = any_of(r"\b(?:again|here|above|below|ditto|same|too|as (?:before|well|I said|mentioned))\b")
_COMPLETES = any_of(r"\binstead\b(?! of)")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^\s()]+\)")


def title_of(sentences: list[Sentence]) -> str:
    """With a neighbouring sentence, where one of the two needs the other and both fit."""
    best = max(plain_advice(sentences) or [*filter(has_a_subject, sentences), *sentences][:1], key=_plainness)
    at = sentences.index(best)
    pairs = [at for following in sentences[at + 1 : at + 2] if _COMPLETES.search(following.own)]
    if at and _LEANS_BACK.search(best.own):
        pairs.append(at - 1)
    joined = (_joined(*sentences[first : first + 2]) for first in pairs)
    title = next((each for each in joined if len(each) <= _LONGEST_PAIR), _unlinked(best))
    return clipped(title.removesuffix("。").rstrip(".:, ") or title)


@lru_cache(maxsize=4096)
def clarity_of(title: str) -> int:
    """Making sense outside its thread counts most, then naming both what to use and what not to."""
    sentences = parse(title).sentences
    sides = {side for sentence in sentences for _, side in sided_names(sentence)}
    stands_alone = not any(_OF_THE_MOMENT.search(sentence.own) for sentence in sentences)
    return 2 * stands_alone + (len(sides) == 2)


def clipped(text: str) -> str:
    """One line that is cut, if it must be, between words."""
    if len(text := " ".join(text.split())) <= _LONGEST_TITLE:
        return text
    kept = textwrap.shorten(text, _LONGEST_TITLE, placeholder="") or text[:_LONGEST_TITLE]
    return f"{kept} …`" if kept.count("`") % 2 else f"{kept} …"


def _plainness(sentence: Sentence) -> tuple[bool, ...]:
    return (
        states_a_rule(sentence),
        not sentence.own.endswith(":"),
        any(sided_names(sentence)),
        not _LEANS_BACK.search(sentence.own),
    )


def _joined(first: Sentence, second: Sentence) -> str:
    stop = "" if first.own.endswith((".", "!", "?", ":")) else "."
    return f"{_unlinked(first)}{stop} {_unlinked(second)}"


def _unlinked(sentence: Sentence) -> str:
    """A link keeps its words. Its address is in the body."""
    return _LINK.sub(
        lambda link: link[1] if sentence.own[link.start()] == ADDRESS else link[0], sentence.text
    )
