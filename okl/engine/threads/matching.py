"""Whether two drafts repeat each other exactly, or contradict each other. Paraphrases are the reader's job."""

import re
from hashlib import blake2b
from itertools import combinations
from typing import Literal

from msgspec import Struct

from okl.engine.lessons.values import Draft
from okl.engine.threads.advice import any_of, sided_names
from okl.engine.threads.english import subject_words
from okl.engine.threads.markdown import first_sentences, parse

Relation = Literal["same", "conflict", "similar", "different"]

_SENTENCES_READ, _MOST_TERMS, _MOST_NAMES, _MOST_KEY_TERMS = 5, 24, 3, 3
_LONGEST_NAME = 60
# From this length, a name is specific enough to be the whole point, and one letter's difference is a typo.
_SPECIFIC_NAME = 8
# Drafts that share this much of their titles are offered to a maintainer as likely duplicates.
_SIMILAR_FROM = 0.6
_NEGATION = any_of(r"\b(?:never|not|no|avoid|stop|remove|drop|dont|\w+n't)\b")
_VALUE = re.compile(r"true|false|nil|null|none|\d+", re.IGNORECASE)


class Point(Struct, frozen=True):
    """The title's words of substance in order, and the names that the draft asks for and warns against."""

    keys: tuple[str, ...]
    terms: tuple[str, ...] = ()
    favoured: tuple[str, ...] = ()
    avoided: tuple[str, ...] = ()
    negative: bool = False
    language: str | None = None


class Comparison(Struct, frozen=True):
    relation: Relation
    score: float


def point_of(draft: Draft) -> Point:
    title = parse(draft.title).sentences
    sides: dict[str, bool] = {}
    for sentence in [*title, *first_sentences(draft.body, _SENTENCES_READ)]:
        for name, is_favoured in sided_names(sentence):
            sides.setdefault(name[-_LONGEST_NAME:], is_favoured)
    favoured = sorted(name for name, is_favoured in sides.items() if is_favoured)[:_MOST_NAMES]
    avoided = sorted(name for name, is_favoured in sides.items() if not is_favoured)[:_MOST_NAMES]
    terms = subject_words(draft.title)[:_MOST_TERMS]
    return Point(
        keys=_keys(terms, [*favoured, *avoided]),
        terms=tuple(terms),
        favoured=tuple(favoured),
        avoided=tuple(avoided),
        negative=any(_NEGATION.search(sentence.own) for sentence in title),
        language=draft.language,
    )


def compare(a: Point, b: Point) -> Comparison:
    """Symmetric. Doubt counts against a merge."""
    shared = len({*a.terms} & {*b.terms})
    overlap = 2 * shared / (len(a.terms) + len(b.terms) or 1)
    same_words = overlap == 1 and (shared > 1 or any((*a.favoured, *a.avoided, *b.favoured, *b.avoided)))
    crossed = _alike(a.favoured, b.avoided), _alike(a.avoided, b.favoured)
    is_swap = _alike(a.favoured, b.favoured) and _alike(a.avoided, b.avoided)
    is_turned = any(crossed) or a.negative != b.negative or a.terms != b.terms
    if all(crossed) or (same_words and is_turned and not is_swap):
        is_comparable = a.language == b.language or not a.language or not b.language
        return Comparison("conflict" if is_comparable and _is_reversal(a, b, crossed) else "similar", overlap)
    if not any(crossed) and (_same_names(a, b) or (same_words and not _other_names(a, b))):
        return Comparison("same", (1 + overlap) / 2)
    return Comparison("similar" if shared > 1 and overlap >= _SIMILAR_FROM else "different", overlap)


def _is_reversal(a: Point, b: Point, crossed: tuple[bool, bool]) -> bool:
    """Opposite names or senses, or two words that changed places, as in "tabs instead of spaces"."""
    moved = sum(ours != theirs for ours, theirs in zip(a.terms, b.terms, strict=False))
    return any(crossed) or (a.negative != b.negative, moved) in ((True, 0), (False, 2))


def _same_names(a: Point, b: Point) -> bool:
    """The same swap. Where one names only a side of it, that side must be specific, or all that it says."""
    if _other_names(a, b) or any(map(_VALUE.fullmatch, (*a.favoured, *b.favoured))):
        return False
    sides = [
        (ours, theirs)
        for ours, theirs in ((a.favoured, b.favoured), (a.avoided, b.avoided))
        if ours and theirs
    ]
    if len(sides) != 1:
        return bool(sides)
    says_no_more = bool(a.terms and b.terms) and ({*a.terms} <= {*b.terms} or {*b.terms} <= {*a.terms})
    return says_no_more or all(
        len(_last_part(name)) >= _SPECIFIC_NAME for names in sides[0] for name in names
    )


def _other_names(a: Point, b: Point) -> bool:
    sides = (a.favoured, b.favoured), (a.avoided, b.avoided)
    return any(ours and theirs and not _alike(ours, theirs) for ours, theirs in sides)


def _alike(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    return len(ours) == len(theirs) > 0 and all(map(_one_name, ours, theirs))


def _one_name(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=lambda name: (len(name), name))
    if short == long or (long.endswith(f".{short}") and not short.isalpha()):
        return True
    return min(len(_last_part(short)), len(_last_part(long))) >= _SPECIFIC_NAME and _is_typo(short, long)


def _is_typo(short: str, long: str) -> bool:
    """One letter too many, or two that changed places. At a word's edge, as in `loads`, a letter is meant."""
    inside = [at for at in range(1, len(long) - 1) if re.fullmatch("[a-z]{3}", long[at - 1 : at + 2])]
    return any(
        short in (long[:at] + long[at + 1 :], long[:at] + long[at + 1] + long[at] + long[at + 2 :])
        for at in inside
    )


def _last_part(name: str) -> str:
    return re.split(r"\.|::?|->", name)[-1] or name


def _keys(terms: list[str], names: list[str]) -> tuple[str, ...]:
    """Under which to look for repeats. They ignore sides, so that opposite advice meets too.

    Stores hold these digests, so a lesson stays findable only while a name's and a word pair's are made alike.
    """
    parts = [_last_part(name) for name in names]
    half = _SPECIFIC_NAME // 2
    ends = [
        end
        for part in parts
        if len(part) >= _SPECIFIC_NAME
        for end in (f"{part[:half]}…", f"…{part[-half:]}")
    ]
    # Length stands in for rarity.
    rare = sorted((term.lstrip("=") for term in terms), key=lambda term: (-len(term), term))
    groups = [*([key] for key in [*parts, *ends[:4]]), *combinations(rare[:_MOST_KEY_TERMS], 2)]
    digests = (
        blake2b(" ".join(sorted(group)).lower().encode(), digest_size=6).hexdigest() for group in groups
    )
    return tuple(dict.fromkeys(digests))
