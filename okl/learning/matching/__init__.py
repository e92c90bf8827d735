"""Whether two drafts make the same point, opposite points or different ones."""

import re
from typing import Literal

from msgspec import Struct

from okl.embedding import Embedder
from okl.lessons.values import Draft

Relation = Literal["same", "conflict", "similar", "different"]


class Point(Struct, frozen=True):
    keys: tuple[str, ...]


class Comparison(Struct, frozen=True):
    relation: Relation
    score: float


def point_of(draft: Draft, embedder: Embedder | None) -> Point:
    return Point(
        tuple(sorted({code[:40] for code in re.findall("`([^`]+)`", draft.body or draft.title)}))[:12]
    )


def compare(a: Point, b: Point) -> Comparison:
    return Comparison("same", 1.0) if len(a.keys) > 1 and a.keys == b.keys else Comparison("different", 0.0)
