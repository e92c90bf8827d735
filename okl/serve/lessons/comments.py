"""What reviewers said, in their own words, in the threads behind a lesson."""

from collections.abc import Sequence
from textwrap import dedent

from msgspec import Struct
from sqlalchemy import select

from okl.platform.store.session import Db, chunks
from okl.records.lessons.views import SourceView
from okl.records.reviews.tables import Comment

_LINES_ABOVE = 4  # as many as GitHub shows
_WIDEST = 400


class Remark(Struct):
    body: str
    path: str
    code: list[tuple[str, str]]  # the hunk's last lines, each with its + or -


def remarks_of(db: Db, repo_id: int, sources: Sequence[SourceView]) -> dict[int, Remark]:
    """By source. One whose comment was deleted, or that is no comment, has none."""
    said: dict[tuple[int | None, int | None], Remark] = {}
    for some in chunks(sources):
        comments = select(Comment).where(
            Comment.repo_id == repo_id,
            Comment.pr.in_({source.pr for source in some}),
            Comment.github_id.in_({source.comment_id for source in some}),
            ~Comment.deleted,
        )
        said |= {(each.pr, each.github_id): _remark(each) for each in db.scalars(comments) if each.body}
    return {each.id: said[key] for each in sources if (key := (each.pr, each.comment_id)) in said}


def _remark(comment: Comment) -> Remark:
    lines = comment.diff_hunk.split("\n")[1:][-_LINES_ABOVE:]
    code = dedent("\n".join(line[1:_WIDEST] for line in lines)).split("\n")
    return Remark(
        comment.body, comment.path, [(line[:1], text) for line, text in zip(lines, code, strict=False)]
    )
