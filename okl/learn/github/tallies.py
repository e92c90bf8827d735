"""Listings say how many thumbs a comment has. Only when that changes is it worth asking whose they are."""

from collections.abc import Sequence

from sqlalchemy import select

from okl.learn.github.feed import Listed
from okl.platform.store.session import Db, chunks
from okl.records.repos.tables import Repo
from okl.remote.github.tables import ThumbCount


def note_tallies(db: Db, repo: Repo, kind: str, comments: Sequence[Listed]) -> None:
    for some in chunks(comments):
        ids = [comment["id"] for comment in some]
        stored = select(ThumbCount).where(
            ThumbCount.repo_id == repo.id, ThumbCount.kind == kind, ThumbCount.comment_id.in_(ids)
        )
        known = {tally.comment_id: tally for tally in db.scalars(stored)}
        for comment in some:
            up, down = (comment.get("reactions", {}).get(thumb, 0) for thumb in ("+1", "-1"))
            tally = known.get(comment["id"])
            if tally is None and (up or down):
                db.add(ThumbCount(repo_id=repo.id, kind=kind, comment_id=comment["id"], up=up, down=down))
            elif tally and (tally.up, tally.down) != (up, down):
                tally.up, tally.down, tally.read_at = up, down, None
