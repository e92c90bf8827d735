"""Whether a position is in code, a comment or a string."""

from bisect import bisect_right
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TEXT_KINDS = ("string", "heredoc", "jsx_text", "quote_scalar", "block_scalar")


class Places:
    """Opens each node once, so that many questions about one file cost little more than one."""

    def __init__(self, node: "SgNode") -> None:
        self._children = node.named_children()
        self._opened: dict[int, Places] = {}

    def at(self, row: int, column: int) -> str:
        here, place = self, "code"
        while (at := bisect_right(here._children, (row, column), key=_start) - 1) >= 0:
            child = here._children[at]
            end, kind = child.range().end, child.kind()
            if (row, column) >= (end.line, end.column):
                break
            if "comment" in kind:
                return "comments"
            if any(text in kind for text in _TEXT_KINDS):
                place = "string"
            if at not in here._opened:
                here._opened[at] = Places(child)
            here = here._opened[at]
        return place


def _start(node: "SgNode") -> tuple[int, int]:
    start = node.range().start
    return start.line, start.column
