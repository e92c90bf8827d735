"""Prose, code and paths as weighted bags of words, and the embedding of a bag."""

import math
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from okl.base.text.languages import language_of
from okl.base.text.words import words
from okl.engine.briefing.model import Floats, Hashes, Model, Rows

_SYNTAX = re.compile(r"\w+|[^\w\s]{1,3}")
_TEST_PATH = re.compile(r"(?<![a-z])(?:tests?|testing|specs?|e2e)(?![a-z])|[a-z](?:Tests?|Spec)(?![a-z])")
_LONGEST_LINE = 300
# A review comment is anchored to the end of its hunk, so earlier lines count for less, down to a floor.
_FADE, _FLOOR, _UNCHANGED = 0.65, 0.1, 0.5
_UNKNOWN_WORD_LENGTH = 0.3


class Bag(NamedTuple):
    hashes: Hashes
    rows: Rows
    counts: Floats  # damped, so that repeating a word adds little
    rarity: Floats


def bag_of(counts: Mapping[str, float], model: Model, rarity: Floats) -> Bag:
    rows = np.array(list(map(model.rows.get, counts, repeat(0))), np.intp)
    damped = [count if count <= 1 else 1 + math.log(count) for count in counts.values()]
    return Bag(hashed(counts), rows, np.array(damped, np.float32), rarity[rows])


def hashed(terms: Iterable[str]) -> Hashes:
    return np.array(list(map(zlib.crc32, map(str.encode, terms))), np.uint32)


def prose_bag(found: Sequence[str], model: Model) -> Bag:
    counts: dict[str, float] = {}
    for word in found:
        counts[word] = counts.get(word, 0) + 1
    return bag_of(counts, model, model.prose_rarity)


def phrase_bag(found: Sequence[str]) -> Bag:
    """Each pair of neighbouring words."""
    each = [zlib.crc32(word.encode()) for word in found if word[0] != "="]
    pairs = {(a * 0x9E3779B1 + b) & 0xFFFFFFFF for a, b in pairwise(each)}
    blank = np.zeros(len(pairs), np.float32)
    return Bag(np.array(list(pairs), np.uint32), np.zeros(len(pairs), np.intp), blank + 1, blank + 7)


def code_counts(lines: Sequence[str], fading: bool = True) -> tuple[dict[str, float], dict[str, float]]:
    """The words and the punctuation of diff lines, each line beginning with its `+`, `-` or space."""
    names: dict[str, float] = {}
    syntax: dict[str, float] = {}
    for distance, line in enumerate(reversed(lines)):
        weight = _FLOOR + (1 - _FLOOR) * _FADE**distance if fading else 1
        weight *= 1 if line[:1] == "+" else _UNCHANGED
        for counts, terms in zip((names, syntax), _terms_of(line[1:_LONGEST_LINE]), strict=True):
            for term in terms:
                counts[term] = counts.get(term, 0) + weight
    return names, syntax


@lru_cache(maxsize=8192)  # a diff's passages overlap
def _terms_of(code: str) -> tuple[Iterable[str], Iterable[str]]:
    marks = ["~0" if t[0].isdigit() else "~a" if t[0].isalnum() else f"~{t}" for t in _SYNTAX.findall(code)]
    marks += [f"~^{marks[0]}", f"~${marks[-1]}"] if marks else ["~"]
    return tuple(dict.fromkeys(words(code))), tuple(dict.fromkeys(marks))


def ending_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def file_types(path: str) -> list[str]:
    return [f".{ending_of(path)}", language_of(path) or ending_of(path)]


def role_of(path: str) -> str:
    return "test" if _TEST_PATH.search(path) else "source"


def embed(model: Model, *bags: Bag) -> Floats:
    """At most unit length: shorter when much of the text is outside the vocabulary."""
    _, rows, counts, rarity = bags[0] if len(bags) == 1 else map(np.concatenate, zip(*bags, strict=True))
    weights = counts * rarity
    vector: Floats = weights @ model.vectors[rows]
    unknown = [weight for weight, row in zip(weights.tolist(), rows.tolist(), strict=True) if not row]
    return vector / (math.hypot(*vector.tolist(), _UNKNOWN_WORD_LENGTH * math.hypot(*unknown)) + 1e-6)
