"""The part of a draft that matching needs, and the keys under which to look for its repeats."""

import re
from hashlib import blake2b
from itertools import combinations

import numpy as np
from msgspec import Struct

from okl.engine.embedding import Embedder
from okl.engine.lessons.values import Draft
from okl.engine.threads.matching.stance import Stance, stance_of
from okl.engine.threads.matching.terms import last_part, names, terms
from okl.engine.threads.suggestions import split_fences
from okl.engine.threads.wording.prose import lines_of, mask, unmask

VECTOR_SCALE = 400  # no coordinate of a unit sentence vector comes near 127 / 400
_MOST_KEYS = 12
_LONGEST_SENTENCE, _LONGEST_BODY, _SENTENCES_READ = 300, 1200, 5
# A thin title ends with a neighbouring sentence in brackets. It is read as part of the body.
_CONTEXT = re.compile(r" \((?!not |instead |rather )(\S+ \S+ .*)\)$")
_MOST_TERMS, _MOST_NAMES = 24, 6


class Point(Struct, frozen=True, array_like=True):
    """`terms` and `names` are the title's; `context` has the terms of the body's opening as well."""

    keys: tuple[str, ...]
    terms: frozenset[str] = frozenset()
    context: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()
    favoured: tuple[str, ...] = ()
    avoided: tuple[str, ...] = ()
    negative: bool = False
    language: str | None = None
    vector: bytes = b""


def point_of(draft: Draft, embedder: Embedder | None) -> Point:
    title = mask(" ".join(draft.title.replace("’", "'").split())[:_LONGEST_SENTENCE])
    prose = "\n".join(part for part in split_fences(draft.body[:_LONGEST_BODY]) if isinstance(part, str))
    sentences = [text[:_LONGEST_SENTENCE] for line in lines_of(prose) for text in line][:_SENTENCES_READ]
    if context := _CONTEXT.search(title):
        title, sentences = title[: context.start()], sentences or [context[1]]
    stance, said, named = stance_of(title, sentences, draft.example), terms(title), names(title)
    return Point(
        keys=_keys(stance, said, named),
        terms=frozenset(said[:_MOST_TERMS]),
        context=frozenset(terms(" ".join([title, *sentences]))[:_MOST_TERMS]),
        names=tuple(name.lower() for name in named[:_MOST_NAMES]),
        favoured=tuple(stance.favoured[:_MOST_NAMES]),
        avoided=tuple(stance.avoided[:_MOST_NAMES]),
        negative=stance.negative,
        language=draft.language,
        vector=_packed(embedder, unmask(title).replace("`", "")) if embedder else b"",
    )


def _packed(embedder: Embedder, text: str) -> bytes:
    return np.clip(np.rint(embedder.embed(text, 40) * VECTOR_SCALE), -127, 127).astype(np.int8).tobytes()


def _keys(stance: Stance, said: list[str], named: list[str]) -> tuple[str, ...]:
    """Keys ignore which side a name is on, so that opposite advice meets too. Length stands in for rarity."""
    good, bad = ([last_part(item) for item in _longest(side)] for side in (stance.favoured, stance.avoided))
    code = [item for item in (*good[:1], *bad[:1], *map(last_part, _longest(named))) if item[0] not in "~'"]
    rare = _longest(said)
    groups = [
        said,
        *([[good[0], bad[0]]] if good and bad else []),
        *([name] for name in list(dict.fromkeys(code))[:3]),
        *combinations(rare[:4], 2),
        *([term] for term in rare[:2]),
    ]
    keys = (
        blake2b(" ".join(sorted(group)).lower().encode(), digest_size=6).hexdigest()
        for group in groups
        if group
    )
    return tuple(dict.fromkeys(keys))[:_MOST_KEYS]


def _longest(items: list[str]) -> list[str]:
    return sorted(items, key=lambda item: (-len(last_part(item)), item))
