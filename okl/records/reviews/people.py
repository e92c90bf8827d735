"""What stored comments tell of their writers."""

from collections.abc import Iterable

from sqlalchemy import func, select

from okl.base.errors import Invalid
from okl.platform.store.session import Db
from okl.records.repos.tables import Permission, Repo
from okl.records.repos.trust import WRITERS, checked_login, set_trusted
from okl.records.reviews.tables import Comment


def bots_among(db: Db, repo_id: int, logins: Iterable[str]) -> set[str]:
    """Not every bot's login ends in `[bot]`: Copilot's reviews come from `Copilot`."""
    said = select(Comment.author_is_bot).where(Comment.repo_id == repo_id).limit(1)
    return {login for login in logins if db.scalar(said.where(Comment.author == login))}


def has_write_access(db: Db, repo: Repo, login: str) -> bool:
    """As GitHub last answered or, where it was never asked, as the person's latest comment said."""
    asked = select(Permission.can_write).where(
        Permission.repo_id == repo.id, func.lower(Permission.login) == login
    )
    if (answer := db.scalar(asked)) is not None:
        return answer
    said = select(Comment.association).filter_by(repo_id=repo.id, author=login)
    return db.scalar(said.order_by(Comment.created_at.desc()).limit(1)) in WRITERS


def trust_reviewer(db: Db, repo: Repo, login: str, trusted: bool) -> None:
    if trusted and bots_among(db, repo.id, [login := checked_login(login)]):
        raise Invalid(
            f"{login} is a bot, and bots cannot be trusted. Endorse its points one by one, with 👍 or a reply."
        )
    set_trusted(db, repo, login, trusted)
