"""Read a thread from the store, with who in it is trusted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple, cast

from sqlalchemy import bindparam, select

from okl.engine.threads.thread import Remark, Thread, ThreadKind
from okl.platform.store.session import Db, chunks
from okl.records.repos.tables import Repo
from okl.records.repos.trust import TRUSTED, Standing, standing_of
from okl.records.reviews.tables import Comment, Pull

_COMMENTS = (
    select(Comment)
    .where(
        Comment.repo_id == bindparam("repo"),
        Comment.kind == bindparam("kind"),
        Comment.thread_id.in_(bindparam("threads")),
        ~Comment.ours,
    )
    .order_by(Comment.thread_id, Comment.created_at, Comment.github_id)
)
_PULLS = select(Pull).where(Pull.repo_id == bindparam("repo"), Pull.number.in_(bindparam("numbers")))


class ThreadKey(NamedTuple):
    repo_id: int
    kind: str
    thread_id: int

    def __str__(self) -> str:
        return f"{self.repo_id}:{self.kind}:{self.thread_id}"

    @staticmethod
    def parse(key: str) -> "ThreadKey":
        repo_id, kind, thread_id = key.split(":")
        return ThreadKey(int(repo_id), kind, int(thread_id))


@dataclass(frozen=True)
class Conversation:
    key: ThreadKey
    pull: Pull
    comments: list[Comment]  # without our own
    standings: dict[int, Standing]  # by comment

    @property
    def root(self) -> Comment | None:
        """Missing while only replies have arrived."""
        return next((c for c in self.comments if c.github_id == self.key.thread_id), None)

    def trusts(self, comment: Comment) -> bool:
        return self.standings[comment.id] in TRUSTED

    def remembered(self) -> tuple[Comment, str] | None:
        """The last `/okl remember` by a trusted person, and its text."""
        asked = [
            (comment, command["text"])
            for comment in self.comments
            if self.trusts(comment) and not comment.deleted
            for command in comment.commands or ()
            if command["name"] == "remember"
        ]
        return max(reversed(asked), key=lambda each: bool(each[1]), default=None)

    def thread(self, trusted_replies_only: bool = False) -> Thread | None:
        """A passer-by's reply is always left out, so that it can neither make nor break a lesson."""
        if (root := self.root) is None:
            return None
        parties = () if trusted_replies_only else (root.author, self.pull.author)
        replies = [c for c in self.comments if c is not root and c.body and not c.deleted]
        heard = [root, *(c for c in replies if self.trusts(c) or c.author in parties)]
        return Thread(
            remarks=tuple(Remark(c.author, c.body, self.trusts(c), c.author_is_bot) for c in heard),
            kind=cast(ThreadKind, self.key.kind),
            pr_author=self.pull.author,
            path=root.path,
            diff_hunk=root.diff_hunk,
            anchored_lines=root.anchored_lines,
        )


def read_conversation(db: Db, key: ThreadKey) -> Conversation | None:
    return read_conversations(db, [key]).get(key)


def read_conversations(db: Db, keys: Iterable[ThreadKey]) -> dict[ThreadKey, Conversation]:
    """In the order of their keys, and without those that have no comment but ours."""
    found: dict[ThreadKey, Conversation] = {}
    for (repo_id, kind), group in groupby(sorted(set(keys)), lambda key: key[:2]):
        if (Repo, repo_id, "read") not in db.memo:
            db.memo[Repo, repo_id, "read"] = db.get(Repo, repo_id)
        repo, ids = db.memo[Repo, repo_id, "read"], [key.thread_id for key in group]
        for some in chunks(ids) if repo else ():
            found |= {each.key: each for each in _conversations(db, repo, kind, some)}
    return found


def _conversations(db: Db, repo: Repo, kind: str, ids: Sequence[int]) -> Iterator[Conversation]:
    comments = db.scalars(_COMMENTS, {"repo": repo.id, "kind": kind, "threads": ids}).all()
    numbers = list({comment.pr for comment in comments})
    pulls = {pull.number: pull for pull in db.scalars(_PULLS, {"repo": repo.id, "numbers": numbers})}
    for thread_id, its in groupby(comments, lambda comment: comment.thread_id):
        said = list(its)
        standings = {comment.id: standing_of(db, repo, comment.person) for comment in said}
        yield Conversation(ThreadKey(repo.id, kind, thread_id), pulls[said[0].pr], said, standings)
