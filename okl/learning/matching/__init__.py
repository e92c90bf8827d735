"""Whether two drafts make the same point, opposite points or different ones."""

from okl.learning.matching.comparison import Comparison, Relation, compare
from okl.learning.matching.point import Point, point_of

__all__ = ["Comparison", "Point", "Relation", "compare", "point_of"]
