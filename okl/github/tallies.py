"""Listings say how many thumbs a comment has. Only when that changes is it worth asking whose they are."""

from collections.abc import Sequence

from sqlalchemy import select

from okl.github.feed import Listed
from okl.github.tables import Tally
from okl.repos.tables import Repo
from okl.store.session import Db, chunks


def note_tallies(db: Db, repo: Repo, kind: str, comments: Sequence[Listed]) -> None:
    for some in chunks(comments):
        ids = [comment["id"] for comment in some]
        stored = select(Tally).where(Tally.repo_id == repo.id, Tally.kind == kind, Tally.comment_id.in_(ids))
        known = {tally.comment_id: tally for tally in db.scalars(stored)}
        for comment in some:
            up, down = (comment.get("reactions", {}).get(thumb, 0) for thumb in ("+1", "-1"))
            tally = known.get(comment["id"])
            if tally is None and (up or down):
                db.add(Tally(repo_id=repo.id, kind=kind, comment_id=comment["id"], up=up, down=down))
            elif tally and (tally.up, tally.down) != (up, down):
                tally.up, tally.down, tally.read_at = up, down, None
