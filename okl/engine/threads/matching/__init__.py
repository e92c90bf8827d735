"""Whether two drafts make the same point, opposite points or different ones."""

from okl.engine.threads.matching.comparison import Comparison, Relation, compare
from okl.engine.threads.matching.point import Point, point_of

__all__ = ["Comparison", "Point", "Relation", "compare", "point_of"]
