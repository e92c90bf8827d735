"""Compare two points. Every rule is symmetric, and doubt counts against a merge."""

from typing import Literal

import numpy as np
from msgspec import Struct

from okl.base.text.words import words
from okl.engine.threads.matching.point import VECTOR_SCALE, Point
from okl.engine.threads.matching.terms import last_part
from okl.engine.threads.wording.english import VERBS

Relation = Literal["same", "conflict", "similar", "different"]

_BOOLEANS = ("true", "false")
_VERBS = frozenset(words(" ".join(VERBS)))
_OPPOSITE_PAIRS = """
    enable/disable include/exclude allow/forbid accept/reject show/hide split/merge inline/extract tabs/spaces
    single/double uppercase/lowercase upper/lower public/private sync/async synchronous/asynchronous
    first/last top/bottom before/after start/end true/false explicit/implicit inside/outside absolute/relative
    singular/plural ascending/descending signed/unsigned mutable/immutable short/long local/global
    required/optional leading/trailing increase/decrease lazy/eager left/right
"""
_OPPOSITES = [frozenset(words(pair)) for pair in _OPPOSITE_PAIRS.split()]


class Comparison(Struct, frozen=True):
    relation: Relation
    score: float


def compare(a: Point, b: Point) -> Comparison:
    """The thresholds were set by reading pairs from real review histories."""
    if a.context.isdisjoint(b.context) and {*a.favoured, *a.avoided}.isdisjoint((*b.favoured, *b.avoided)):
        return Comparison("different", 0.0)
    meaning = _meaning(a, b)
    closeness = _closeness(a, b, meaning)
    if _flips_a_value(a) or _flips_a_value(b):
        return Comparison("different", closeness)
    agreed = _agreement(a.favoured, b.favoured), _agreement(a.avoided, b.avoided)
    crossed = _agreement(a.favoured, b.avoided), _agreement(a.avoided, b.favoured)
    opposed = max(crossed) >= 0.5 and max(crossed) > min(agreed)
    if opposed or (closeness >= 0.4 and min(agreed) < 0.6 and _opposite_words(a, b)):
        if _same_language(a, b) and _contradicts(a, b, crossed, closeness):
            return Comparison("conflict", closeness)
    elif _is_swap(a, b, agreed, closeness):
        return Comparison("same", 0.8 + 0.2 * closeness)
    elif _same_name(a, b, agreed, closeness) or _same_words(a, b, closeness, meaning or 0):
        return Comparison("same", closeness)
    is_near = closeness >= 0.63 and len(a.terms & b.terms) > 1
    return Comparison("similar" if is_near else "different", closeness)


def _closeness(a: Point, b: Point, meaning: float | None) -> float:
    lexical = max(_dice(a.context, b.context), 0.9 * _dice(a.terms, b.terms))
    return lexical if meaning is None else (lexical + meaning) / 2


def _meaning(a: Point, b: Point) -> float | None:
    """The cosine of the two titles, where both were embedded."""
    if not a.vector or len(a.vector) != len(b.vector):
        return None
    product = np.frombuffer(a.vector, np.int8).astype(np.int32) @ np.frombuffer(b.vector, np.int8)
    return min(max(int(product) / VECTOR_SCALE**2, 0), 1)


def _dice(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


def _agreement(a: tuple[str, ...], b: tuple[str, ...]) -> float:
    """The share of both sides' items that the other side has too."""
    if not a or not b:
        return 0.0
    pairs = [(x, y) for x in a for y in b if x == y or x.endswith("." + y) or y.endswith("." + x)]
    return (len({x for x, _ in pairs}) + len({y for _, y in pairs})) / (len(a) + len(b))


def _flips_a_value(point: Point) -> bool:
    """`false` for `true`, or 2 for 1, is about one place in the code."""
    if not point.favoured or not point.avoided:
        return False
    values = {item.lstrip("~'").lower() for item in (*point.favoured, *point.avoided)}
    return len(values) > 1 and all(value in _BOOLEANS or value.isdigit() for value in values)


def _same_language(a: Point, b: Point) -> bool:
    return a.language == b.language or not a.language or not b.language


def _opposite_words(a: Point, b: Point) -> bool:
    only_a, only_b = a.terms - b.terms, b.terms - a.terms
    return any(not pair.isdisjoint(only_a) and not pair.isdisjoint(only_b) for pair in _OPPOSITES)


def _contradicts(a: Point, b: Point, crossed: tuple[float, float], closeness: float) -> bool:
    if _is_swap(a, b, crossed, closeness):
        return True
    if a.negative != b.negative and max(crossed) == 1 and _names_one_thing(a) and _names_one_thing(b):
        return closeness >= 0.5
    if _opposite_words(a, b):
        return a.negative == b.negative and len(a.terms ^ b.terms) <= 3 and closeness >= 0.6
    has_subject = len(a.terms & b.terms) > 1 or (a.names and b.names)
    return bool(has_subject) and max(crossed) >= 0.85 and _dice(a.terms, b.terms) >= 0.75


def _distinctive(item: str) -> bool:
    return item[0] not in "~'" and (len(item) >= 7 or (len(item) >= 5 and not item.isalpha()))


def _names_one_thing(point: Point) -> bool:
    return any(map(_distinctive, point.avoided if point.negative else point.favoured))


def _is_swap(a: Point, b: Point, agreement: tuple[float, float], closeness: float) -> bool:
    """Both sides match. A comma or a pair of quotes comes and goes for many reasons, so needs more."""
    if min(agreement) < 0.6:
        return False
    items = (*a.favoured, *a.avoided, *b.favoured, *b.avoided)
    if any(item[0] == "'" and not any(map(str.isalpha, item)) for item in items):
        return closeness >= 0.6 or a.terms == b.terms
    return closeness >= 0.45 or not any(item[0] == "~" for item in items)


def _same_name(a: Point, b: Point, agreed: tuple[float, float], closeness: float) -> bool:
    """Both ask for one name, or both warn against one, and the other side does not tell them apart."""
    sides = (a.favoured, b.favoured), (a.avoided, b.avoided)
    for share, (ours, theirs), others in zip(agreed, sides, reversed(sides), strict=True):
        if share >= 0.6 and _share_a_rare_name(ours, theirs):
            return closeness >= 0.5 and not all(others)
        if share == 1 and ours == theirs and ours[0][0] not in "~'" and ours[0] not in _BOOLEANS:
            nested = {*a.names} <= {*b.names} or {*b.names} <= {*a.names}
            return closeness >= 0.62 and nested and not all(others)
    return False


def _share_a_rare_name(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """A plain word such as `wait` is too common to stand for `vim.wait`."""
    compound = {last_part(name) for name in ours if "_" in name} & set(map(last_part, theirs))
    return any(map(_distinctive, compound | {*ours} & {*theirs}))


def _asks_for_code(point: Point) -> bool:
    return bool(point.favoured) and not point.favoured[0].startswith("~")


def _same_words(a: Point, b: Point, closeness: float, meaning: float) -> bool:
    shared = len(a.terms & b.terms)
    if closeness < 0.56 or shared < 2 or _differ_in_a_detail(a, b):
        return False
    both_advise = bool((a.favoured or a.avoided) and (b.favoured or b.avoided))
    if shared == 2 and not both_advise:
        return False
    is_part = a.terms <= b.context or b.terms <= a.context
    if _paraphrase(a, b, meaning) or (is_part and shared > 2 and closeness >= 0.66):
        return True
    extends = a.terms - _VERBS <= b.terms or b.terms - _VERBS <= a.terms
    if closeness < (0.7 if extends else 0.76):
        return False
    return shared > 2 or closeness >= 0.76 or _dice(a.context, b.context) >= 0.5


def _paraphrase(a: Point, b: Point, meaning: float) -> bool:
    """Titles of like meaning, and remarks that share several words. Two edits can look alike by chance."""
    is_edit = any(_asks_for_code(point) and point.avoided for point in (a, b))
    return not is_edit and meaning + 0.09 * min(len(a.context & b.context), 6) >= 1.16


def _differ_in_a_detail(a: Point, b: Point) -> bool:
    """Sentences that differ in one name, noun or number look alike, and that word is the point."""
    if a.negative != b.negative or "without" in a.terms ^ b.terms:
        return True
    if a.names and b.names and _agreement(a.names, b.names) < 0.65:
        return True
    if _asks_for_code(a) and _asks_for_code(b) and not _agreement(a.favoured, b.favoured):
        return True
    only_a, only_b = a.terms - b.context - _VERBS, b.terms - a.context - _VERBS
    return len(only_a) == len(only_b) == 1 or (
        any(map(str.isdigit, only_a)) and any(map(str.isdigit, only_b))
    )
