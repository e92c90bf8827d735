"""Turn a task, or a passage of a change, into what the index is asked."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct

from okl.base.text.words import words
from okl.engine.briefing import term_vectors
from okl.engine.briefing.features import Field, path_bag
from okl.engine.briefing.model import Floats, Model
from okl.engine.briefing.small_talk import SMALL_TALK
from okl.engine.briefing.term_vectors import Bag

_SAME_ENDING, _SAME_LANGUAGE = 0.6, 0.4


class Probe(Struct, frozen=True):
    """Each signal compares a bag with one field of the lessons. The vector is compared with theirs."""

    signals: dict[str, tuple[Field, Bag]]
    vector: Floats
    text: str
    path: str = ""


def task_probe(text: str, model: Model, ignoring: frozenset[str] = SMALL_TALK) -> Probe:
    found = words(text)
    bag = term_vectors.prose_bag([word for word in found if word not in ignoring], model)
    signals = {
        "words": (Field.TEXT, bag),
        "phrases": (Field.PHRASE, term_vectors.phrase_bag(found)),
        "words in its code": (Field.CODE, bag),
        "words in its path": (Field.PATH, bag),
    }
    return Probe(signals, term_vectors.embed(model, bag), text)


def change_probe(path: str, lines: Sequence[str], model: Model) -> Probe:
    names, syntax = (
        term_vectors.bag_of(each, model, model.code_rarity)
        for each in term_vectors.code_counts(lines, fading=False)
    )
    signals = _about_file(path, model) | {
        "code": (Field.CODE, names),
        "repeats its code": (Field.EXAMPLE, names),
        "syntax": (Field.SYNTAX, syntax),
        "code in its words": (Field.TEXT, names),
    }
    return Probe(signals, term_vectors.embed(model, names, syntax), "\n".join(lines), path)


@lru_cache(maxsize=1024)
def _about_file(path: str, model: Model) -> dict[str, tuple[Field, Bag]]:
    return {
        "file type": (Field.FILE, _flags(term_vectors.file_types(path), [_SAME_ENDING, _SAME_LANGUAGE])),
        "test or source": (Field.FILE, _flags([term_vectors.role_of(path)], [1])),
        "path": (Field.PATH, path_bag(path, model)),
    }


def _flags(names: list[str], weights: list[float]) -> Bag:
    return Bag(
        term_vectors.hashed(names),
        np.zeros(len(names), np.intp),
        np.array(weights, np.float32),
        np.ones(len(names), np.float32),
    )
