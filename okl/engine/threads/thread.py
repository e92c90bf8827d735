"""A review conversation as the pure learning steps see it."""

from typing import Literal

from msgspec import Struct

ThreadKind = Literal["review_comment", "review", "issue_comment"]


class Remark(Struct, frozen=True):
    """One comment, already sanitised. Only trusted remarks may supply a lesson's words."""

    author: str
    body: str
    trusted: bool = True
    is_bot: bool = False


class Thread(Struct, frozen=True, kw_only=True):
    """Remarks in time order. Review summaries and general comments have no path or hunk."""

    remarks: tuple[Remark, ...]
    kind: ThreadKind = "review_comment"
    pr_author: str = ""
    path: str = ""
    diff_hunk: str = ""
    # How many lines at the end of the hunk the first remark is anchored to.
    anchored_lines: int = 1
