"""Prose, code and paths as weighted bags of words, and the embedding of a bag."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, repeat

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


@dataclass(frozen=True, slots=True)
class Bag:
    hashes: Hashes
    rows: Rows
    counts: Floats  # damped, so that repeating a word adds little
    rarity: Floats


def bag_of(counts: Mapping[str, float], model: Model, rarity: Floats) -> Bag:
    rows = np.fromiter(map(model.rows.get, counts, repeat(0)), np.intp, len(counts))
    raw = np.fromiter(counts.values(), np.float32, len(counts))
    return Bag(hashed(counts), rows, np.minimum(raw, 1 + np.log(np.maximum(raw, 1))), rarity[rows])


def hashed(terms: Iterable[str]) -> Hashes:
    return np.fromiter(map(zlib.crc32, map(str.encode, terms)), np.uint32)


def prose_bag(found: Sequence[str], model: Model) -> Bag:
    return bag_of(Counter(found), model, model.prose_rarity)


def phrase_bag(found: Sequence[str]) -> Bag:
    """Each pair of neighbouring words."""
    each = [zlib.crc32(word.encode()) for word in found if word[0] != "="]
    pairs = np.array(sorted({(a * 0x9E3779B1 + b) & 0xFFFFFFFF for a, b in pairwise(each)}), np.uint32)
    ones = np.ones(len(pairs), np.float32)
    return Bag(pairs, np.zeros(len(pairs), np.intp), ones, ones * 7)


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


@lru_cache(maxsize=1024)  # a diff's passages overlap
def _terms_of(code: str) -> tuple[Iterable[str], Iterable[str]]:
    marks = ["~0" if t[0].isdigit() else "~a" if t[0].isalnum() else f"~{t}" for t in _SYNTAX.findall(code)]
    marks += [f"~^{marks[0]}", f"~${marks[-1]}"] if marks else ["~"]
    return dict.fromkeys(words(code)), dict.fromkeys(marks)


def ending_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def file_types(path: str) -> list[str]:
    return [f".{ending_of(path)}", language_of(path) or ending_of(path)]


def role_of(path: str) -> str:
    return "test" if _TEST_PATH.search(path) else "source"


def embed(model: Model, *bags: Bag) -> Floats:
    """At most unit length: shorter when much of the text is outside the vocabulary."""
    rows = np.concatenate([bag.rows for bag in bags])
    weights = np.concatenate([bag.counts * bag.rarity for bag in bags])
    vector: Floats = weights @ model.vectors[rows]
    unknown = weights[rows == 0] * _UNKNOWN_WORD_LENGTH
    return vector / np.float32(np.sqrt(vector @ vector + unknown @ unknown) + 1e-6)
