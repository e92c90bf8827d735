"""Who is trusted: GitHub's permission endpoint, and the list on the default branch."""

import tomllib
from urllib.parse import quote

from sqlalchemy import select

from okl.base.errors import Invalid, NotFound
from okl.base.times import HOUR
from okl.engine.gate.settings import SETTINGS_FILE
from okl.learn.threads.pipeline import relearn
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Permission, Repo
from okl.records.repos.trust import GHOST, WRITERS, Person, replace_listed_in_file, set_permission
from okl.records.reviews.comments import CommentChanged
from okl.records.reviews.conversation import ThreadKey
from okl.records.reviews.tables import Comment
from okl.remote.github.connection import link_of
from okl.remote.github.repo_jobs import RepoContext, repo_job

LOOK_UP, LOOK_UP_ALL, READ_TRUSTED = "github.permission", "github.permissions", "github.trusted_reviewers"


def look_up(db: Db, repo: Repo, person: Person, lasts: float = HOUR) -> None:
    """Ask GitHub about a person, unless it answered lately. `TrustChanged` tells of a new answer."""
    if not repo.connected or person.is_bot or person.login == GHOST:
        return
    known = db.get(Permission, (repo.id, person.id))
    if known is None or known.checked_at < db.now - lasts:
        enqueue(db, LOOK_UP, f"{repo.id}:{person.id}:{person.login}")


def look_up_author(db: Db, event: CommentChanged) -> None:
    comment = event.comment
    if not event.repo.connected:
        return
    if comment.live and comment.commands_done is False:
        look_up(db, event.repo, comment.person, lasts=0)
    elif _matters(comment):
        look_up(db, event.repo, comment.person)


@repo_job(LOOK_UP_ALL)
def look_up_reviewers(context: RepoContext, _: str) -> None:
    """For the comments that were stored while okl could not ask."""
    stored = select(Comment).where(Comment.repo_id == context.repo.id).execution_options(yield_per=500)
    with context.service.read() as db:
        people = {comment.person for comment in db.scalars(stored) if _matters(comment)}
    with context.write() as (db, repo):
        for person in people:
            look_up(db, repo, person)


def _matters(comment: Comment) -> bool:
    """In history, outsiders who only replied or chatted are many, and stay untrusted without a request."""
    reviews = comment.kind != "issue_comment" and comment.thread_id == comment.github_id
    return not comment.ours and bool(
        comment.live or reviews or comment.commands or comment.association in WRITERS
    )


@repo_job(LOOK_UP)
def ask_permission(context: RepoContext, subject: str) -> None:
    user_id, login = subject.split(":", 1)
    try:
        answer = context.client.get(f"/collaborators/{quote(login, safe='')}/permission")
    except NotFound:
        context.client.get("")  # raises if it is the repository that is gone, and not the person
        answer = {}
    # A login that was given up can pass to someone else.
    is_same_person = (answer.get("user") or {}).get("id") == int(user_id)
    can_write = is_same_person and answer["permission"] in ("admin", "write")
    with context.write() as (db, repo):
        set_permission(db, repo, Person(login, int(user_id)), can_write)
        waiting = select(Comment).where(
            Comment.repo_id == repo.id, Comment.author == login, ~Comment.commands_done
        )
        for comment in db.scalars(waiting):  # commands wait for a fresh answer, even an unchanged one
            relearn(db, ThreadKey(repo.id, comment.kind, comment.thread_id))


@repo_job(READ_TRUSTED)
def read_trusted_reviewers(context: RepoContext, _: str) -> None:
    """A file that cannot be understood changes nothing, and `okl github status` says why."""
    text = context.client.file(SETTINGS_FILE) or ""
    with context.write() as (db, repo):
        problem = None
        try:
            replace_listed_in_file(db, repo, listed_reviewers(text))
        except Invalid as error:
            problem = f"{SETTINGS_FILE}: {error}"
        if link := link_of(db, repo.id):
            link.config_problem = problem


def listed_reviewers(config: str) -> list[str]:
    try:
        listed = tomllib.loads(config).get("trusted_reviewers", [])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Invalid(f"It is not valid TOML: {error}.") from None
    if not isinstance(listed, list) or not all(isinstance(login, str) for login in listed):
        raise Invalid('`trusted_reviewers` must be a list of logins, such as ["ana", "ben"].')
    return listed
