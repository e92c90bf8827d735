"""A thread as numbers: hashed phrases and spellings, who said them, and the thread's shape."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from okl.base.text.words import words
from okl.engine.threads.advice import NAME, advises, states_a_rule
from okl.engine.threads.chooser.stance import answers
from okl.engine.threads.markdown import ADDRESS, QUOTED, Sentence, parse
from okl.engine.threads.suggestions import anchored, suggestions, tokens
from okl.engine.threads.thread import Remark, Thread

SLOTS = 1 << 17
_MOST_REPLIES, _MOST_SENTENCES = 6, 30
_OPENING_WORDS = 12
_LONGEST_SPELLING = 600
_LONGEST_EDIT = 1000
# Added to a group's size before scaling, so that a remark of two words does not shout.
_DAMPING = 8

_WORD = re.compile(r"[^\W\d]+(?:'[a-z]+)?|\d+|[?!.,:]")
_MASKED = re.compile(f"(?P<_address>{ADDRESS}+)|(?P<_quoted>{QUOTED}+)|(?P<_mention>@[\\w-]+)")
_FILE_KINDS = {
    "test": re.compile(r"test|spec\b"),
    "docs": re.compile(r"\bdocs?/|\.(?:mdx?|rst|txt|adoc)$"),
    "config": re.compile(r"\.(?:ya?ml|json|toml)$|\.github/"),
}


def features(thread: Thread) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """A sparse vector: slots, which may repeat, and their values."""
    said, replies = _sentences(thread.remarks[:1]), answers(thread)[:_MOST_REPLIES]
    reviewers = _sentences(r for r in replies if r.trusted and r.author != thread.pr_author)
    author = _sentences(r for r in replies if r.author == thread.pr_author)
    written = " ".join(sentence.text for sentence in said)[:_LONGEST_SPELLING]
    opening = _phrases(said)
    groups = [
        ("opening", 0.7, opening),
        ("advice", 0.7, _phrases(filter(advises, said))),
        ("first words", 0.5, {word for first in said[:1] for word in _words(first)[:_OPENING_WORDS]}),
        ("stems", 0.7, set(words(written))),
        ("spelling", 1.0, _spellings(written)),
        ("reviewers", 0.7, opening | _phrases(reviewers)),
        ("author", 0.4, _phrases(author)),
        ("edit", 0.6, _edit(thread)),
        ("shape", 1.0, _shape(thread, said, len(replies))),
    ]
    slots, values = [], []
    for name, weight, cues in groups:
        seed = crc32(name.encode())
        slots += [crc32(cue.encode(errors="replace"), seed) % SLOTS for cue in sorted(cues)]
        values += [weight / math.sqrt(len(cues) + _DAMPING)] * len(cues)
    return np.array(slots, dtype=np.intp), np.array(values)


def _sentences(remarks: Iterable[Remark]) -> list[Sentence]:
    return [sentence for remark in remarks for sentence in parse(remark.body).sentences[:_MOST_SENTENCES]]


def _words(sentence: Sentence) -> list[str]:
    """Identifiers all read alike, so that what is learned carries over to other repositories."""
    text = _MASKED.sub(lambda found: f" {found.lastgroup} ", NAME.sub(" _name ", sentence.own))
    return _WORD.findall(text.lower())


def _phrases(sentences: Iterable[Sentence]) -> set[str]:
    found = [_words(sentence) for sentence in sentences]
    return {phrase for each in found for phrase in (*each, *map(" ".join, pairwise(["^", *each])))}


def _spellings(text: str) -> set[str]:
    """Pieces of words, which see through endings and typing slips."""
    padded = {f" {word} " for word in text.lower().split() if "://" not in word and word[0] != "@"}
    return {word[i : i + size] for word in padded for size in (3, 4, 5) for i in range(len(word) - size + 1)}


def _edit(thread: Thread) -> set[str]:
    """What a suggestion block adds and takes away."""
    if not (suggested := suggestions(thread.remarks[0].body)):
        return set()
    before, after = anchored(thread.diff_hunk, thread.anchored_lines), suggested[0]
    old, new = (Counter(tokens(code[:_LONGEST_EDIT])) for code in (before, after))
    added, removed = new - old, old - new
    return {
        *(f"+{token}" for token in added),
        *(f"-{token}" for token in removed),
        *_at_least("added", added.total(), (0, 1, 2, 4, 8, 16, 32)),
        *_at_least("removed", removed.total(), (1, 2, 4, 8)),
    }


def _shape(thread: Thread, said: list[Sentence], replies: int) -> set[str]:
    opening = thread.remarks[0]
    facts = {
        "own pull request": opening.author == thread.pr_author,
        "shows code": bool(parse(opening.body).blocks),
        "states a rule": any(map(states_a_rule, said)),
        "advises": any(map(advises, said)),
        "quotes": opening.body.startswith(">"),
        "asks": bool(said) and said[-1].own.endswith("?"),
        **{kind: bool(pattern.search(thread.path)) for kind, pattern in _FILE_KINDS.items()},
    }
    return {
        *(fact for fact, holds in facts.items() if holds),
        *_at_least("length", sum(len(sentence.own) for sentence in said), (1, 20, 40, 80, 160, 320, 640)),
        *_at_least("replies", replies, (1, 2, 4)),
        *_at_least("names", sum(len(NAME.findall(sentence.own)) for sentence in said), (1, 2, 4)),
    }


def _at_least(name: str, amount: int, steps: Iterable[int]) -> list[str]:
    return [f"{name} {step}" for step in steps if amount >= step]
