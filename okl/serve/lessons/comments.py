"""What reviewers said, in their own words, in the threads behind a lesson."""

from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select

from okl.platform.store.session import Db, chunks
from okl.records.lessons.views import SourceView
from okl.records.reviews.tables import Comment

_LINES_ABOVE = 4  # as many as GitHub shows


class Remark(Struct):
    body: str
    path: str
    code: str  # the end of the hunk, as lines of a diff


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
    return Remark(comment.body, comment.path, "\n".join(comment.diff_hunk.split("\n")[1:][-_LINES_ABOVE:]))
