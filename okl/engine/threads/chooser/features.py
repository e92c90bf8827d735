"""A thread as numbers: hashed phrases and spellings, who said them, and the thread's shape."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from okl.engine.threads.chooser.text import prose, suggestion, words
from okl.engine.threads.thread import Thread

SLOTS = 1 << 17
_MOST_REPLIES = 6
_LONGEST_SPELLING = 600
_LONGEST_EDIT = 1000
# Added to a group's size before scaling, so that a remark of two words does not shout.
_DAMPING = 8

_CODE_TOKEN = re.compile(r"\w+|[^\w\s]")
_FILE_KINDS = {
    "test": re.compile(r"test|spec\b"),
    "docs": re.compile(r"\bdocs?/|\.(?:mdx?|rst|txt|adoc)$"),
    "config": re.compile(r"\.(?:ya?ml|json|toml)$|\.github/"),
}


def features(thread: Thread) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """A sparse vector: slots, which may repeat, and their values."""
    opening, *replies = thread.remarks[: 1 + _MOST_REPLIES]
    said = prose(opening.body)
    reviewers = " . ".join(prose(r.body) for r in replies if r.trusted and r.author != thread.pr_author)
    answers = " . ".join(prose(r.body) for r in replies if r.author == thread.pr_author)
    groups = [
        ("opening", 0.7, _phrases(said)),
        ("reviewers", 0.7, _phrases(f"{said} . {reviewers}")),
        ("answers", 0.4, _phrases(answers)),
        ("spelling", 1.0, _spellings(said)),
        ("edit", 0.6, _edit(thread)),
        ("shape", 1.0, _shape(thread, said, reviewers, answers)),
    ]
    slots, values = [], []
    for name, weight, cues in groups:
        seed = crc32(name.encode())
        slots += [crc32(cue.encode(errors="replace"), seed) % SLOTS for cue in cues]
        values += [weight / math.sqrt(len(cues) + _DAMPING)] * len(cues)
    return np.array(slots, dtype=np.intp), np.array(values)


def _phrases(text: str) -> set[str]:
    found = words(text)
    return {*found, *map(" ".join, pairwise(["^", *found]))}


def _spellings(text: str) -> set[str]:
    """Pieces of words, which see through endings, typing slips and scripts without spaces."""
    padded = {f" {word} " for word in text[:_LONGEST_SPELLING].lower().split()}
    return {word[i : i + size] for word in padded for size in (3, 4, 5) for i in range(len(word) - size + 1)}


def _edit(thread: Thread) -> set[str]:
    """What a suggestion block adds and takes away."""
    after = suggestion(thread.remarks[0].body)
    if after is None:
        return set()
    anchored = thread.diff_hunk.splitlines()[-max(thread.anchored_lines, 1) :]
    before = "\n".join(line[1:] for line in anchored)
    old, new = (Counter(_CODE_TOKEN.findall(code[:_LONGEST_EDIT])) for code in (before, after))
    added, removed = new - old, old - new
    return {
        *(f"+{token}" for token in added),
        *(f"-{token}" for token in removed),
        *_at_least("added", added.total(), (0, 1, 2, 4, 8, 16, 32)),
        *_at_least("removed", removed.total(), (1, 2, 4, 8)),
        *(["only case"] if before.strip().lower() == after.strip().lower() else []),
        *(["a comment"] if after.lstrip().startswith(("#", "//", "/*", "*", "--")) else []),
    }


def _shape(thread: Thread, said: str, reviewers: str, answers: str) -> set[str]:
    opening = thread.remarks[0]
    facts = {
        "own pull request": opening.author == thread.pr_author,
        "suggests": "```suggestion" in opening.body,
        "shows code": "```" in opening.body,
        "links": "URL" in said,
        "quotes": opening.body.startswith(">"),
        "asks": said.endswith("?"),
        "opener ends it": len(thread.remarks) > 1 and thread.remarks[-1].author == opening.author,
        **{kind: bool(pattern.search(thread.path)) for kind, pattern in _FILE_KINDS.items()},
    }
    return {
        *(fact for fact, holds in facts.items() if holds),
        *_at_least("length", len(said), (1, 20, 40, 80, 160, 320, 640)),
        *_at_least("replies", len(thread.remarks) - 1, (1, 2, 4)),
        *_at_least("reviewers", len(reviewers), (1, 60, 240)),
        *_at_least("answers", len(answers), (1, 60, 240)),
        *_at_least("spans", said.count("`") // 2, (1, 2, 4)),
    }


def _at_least(name: str, amount: int, steps: Iterable[int]) -> list[str]:
    return [f"{name} {step}" for step in steps if amount >= step]
