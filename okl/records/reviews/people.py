"""What stored comments tell of their writers."""

from collections.abc import Iterable

from sqlalchemy import select

from okl.base.errors import Invalid
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.repos.trust import checked_login, set_trusted
from okl.records.reviews.tables import Comment


def bots_among(db: Db, repo_id: int, logins: Iterable[str]) -> set[str]:
    """Not every bot's login ends in `[bot]`: Copilot's reviews come from `Copilot`."""
    said = select(Comment.author_is_bot).where(Comment.repo_id == repo_id).limit(1)
    return {login for login in logins if db.scalar(said.where(Comment.author == login))}


def trust_reviewer(db: Db, repo: Repo, login: str, trusted: bool) -> None:
    if trusted and bots_among(db, repo.id, [login := checked_login(login)]):
        raise Invalid(
            f"{login} is a bot, and bots cannot be trusted. Endorse its points one by one, with 👍 or a reply."
        )
    set_trusted(db, repo, login, trusted)
