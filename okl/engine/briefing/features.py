"""What the ranker knows of one lesson. It depends on no other lesson, so it is computed once and stored."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from msgspec import Struct

from okl.base.text.words import words
from okl.engine.briefing import term_vectors
from okl.engine.briefing.model import DIMENSIONS, Floats, Hashes, Model
from okl.engine.briefing.term_vectors import Bag
from okl.engine.lessons.values import Example

LINES_COMPARED = 15
_LONGEST_BODY = 6000
_FENCED = re.compile(r"```[^\n`]*+\n?(.*?)(?:```|\Z)", re.DOTALL)
_QUOTED = re.compile(r"`([^`\n]++)`")
_CODE_IN_PROSE = 0.4
# Lengths are pulled towards a pivot, or a lesson of three words would win on one of them.
_TEXT_PIVOT, _PHRASE_PIVOT = 40.0, 30.0

Terms = tuple[Hashes, Floats]


class Field(IntEnum):
    """Each value is mixed into the hashes of its terms, so that one index holds every field."""

    TEXT = 0
    PHRASE = 0x1B873593
    CODE = 0x2C1B3C6D
    EXAMPLE = 0x68E31DA4
    SYNTAX = 0x3C6EF372
    PATH = 0x4CF5AD43
    FILE = 0x5BD1E995


class Features(Struct, frozen=True, array_like=True):
    """Arrays as bytes: uint32 terms, a float16 weight for each, and float16 vectors of text and code."""

    terms: bytes
    weights: bytes
    vectors: bytes
    # The hash of the first example's file ending, or 0 for a lesson with no example.
    ending: int


def features_of(title: str, body: str, examples: Sequence[Example], model: Model) -> Features:
    body = body[:_LONGEST_BODY]
    text = text_bag(title, body, model)
    paths = [example.path for example in examples if example.path]
    snippets = [example.before for example in examples if example.before.strip()]
    code = [_code_bags(snippet, model) for snippet in snippets or _QUOTED.findall(f"{title}\n{body}")[:8]]
    files = term_vectors.hashed(
        {name for path in paths for name in (*term_vectors.file_types(path), term_vectors.role_of(path))}
    )
    names = [_weighted(each, 1 if snippets else 8) for each, _ in code]
    fields = {
        Field.TEXT: _weighted(text, _TEXT_PIVOT),
        Field.PHRASE: _weighted(term_vectors.phrase_bag(words(f"{title}\n{body}")), _PHRASE_PIVOT),
        Field.CODE: _strongest(names),
        # The words of many sources together are in almost any code, so a repeat is told by the first alone.
        Field.EXAMPLE: _strongest(names[:1] if snippets else names),
        Field.SYNTAX: _strongest([_weighted(syntax) for _, syntax in code if snippets]),
        Field.PATH: _strongest([_weighted(path_bag(path, model)) for path in paths]),
        Field.FILE: (files, np.ones(len(files), np.float32)),
    }
    code_vector = sum((term_vectors.embed(model, *pair) for pair in code if snippets), np.zeros(DIMENSIONS))
    vectors = [term_vectors.embed(model, text), code_vector / max(float(np.linalg.norm(code_vector)), 1)]
    return Features(
        terms=np.concatenate([terms ^ np.uint32(field) for field, (terms, _) in fields.items()]).tobytes(),
        weights=np.concatenate([weights for _, weights in fields.values()]).astype(np.float16).tobytes(),
        vectors=np.array(vectors, np.float16).tobytes(),
        ending=int(term_vectors.hashed([term_vectors.ending_of(paths[0])])[0]) if paths else 0,
    )


def text_bag(title: str, body: str, model: Model) -> Bag:
    """The title counts twice, and fenced code for less than prose."""
    counts: dict[str, float] = dict(Counter(words(title) * 2 + words(_FENCED.sub(" ", body))))
    for word, count in Counter(words("\n".join(_FENCED.findall(body)))).items():
        counts[word] = counts.get(word, 0) + _CODE_IN_PROSE * (1 + math.log(count))
    return term_vectors.bag_of(counts, model, model.prose_rarity)


def path_bag(path: str, model: Model) -> Bag:
    return term_vectors.bag_of(dict.fromkeys(words(path), 1), model, model.code_rarity)


def _code_bags(snippet: str, model: Model) -> tuple[Bag, Bag]:
    names, syntax = term_vectors.code_counts([f"+{line}" for line in snippet.split("\n")[-LINES_COMPARED:]])
    return term_vectors.bag_of(names, model, model.code_rarity), term_vectors.bag_of(
        syntax, model, model.code_rarity
    )


def _weighted(bag: Bag, pivot: float = 0) -> Terms:
    weights = bag.counts * np.sqrt(bag.rarity)
    return bag.hashes, weights / np.float32(np.sqrt(weights @ weights + pivot**2) + 1e-6)


def _strongest(sources: list[Terms]) -> Terms:
    """Each term at its greatest weight in any source, so that a likeness to one source is enough."""
    if len(sources) == 1:
        return sources[0]
    best: dict[int, float] = {}
    for terms, weights in sources:
        for term, weight in zip(terms.tolist(), weights.tolist(), strict=True):
            best[term] = max(weight, best.get(term, 0))
    return np.array(list(best), np.uint32), np.array(list(best.values()), np.float32)
