"""Read a thread from the store, with who in it is trusted."""

from dataclasses import dataclass
from typing import NamedTuple, cast

from sqlalchemy import bindparam, select

from okl.engine.threads.thread import Remark, Thread, ThreadKind
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.repos.trust import TRUSTED, Standing, standing_of
from okl.records.reviews.tables import Comment, Pull

_COMMENTS = (
    select(Comment)
    .where(
        Comment.repo_id == bindparam("repo"),
        Comment.kind == bindparam("kind"),
        Comment.thread_id == bindparam("thread"),
    )
    .order_by(Comment.created_at, Comment.github_id)
)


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
    found = db.scalars(_COMMENTS, {"repo": key.repo_id, "kind": key.kind, "thread": key.thread_id})
    if not (comments := [comment for comment in found if not comment.ours]):
        return None
    if (Repo, key.repo_id, "read") not in db.memo:
        db.memo[Repo, key.repo_id, "read"] = db.get_one(Repo, key.repo_id)
    repo, pull = db.memo[Repo, key.repo_id, "read"], db.get_one(Pull, (key.repo_id, comments[0].pr))
    return Conversation(key, pull, comments, {c.id: standing_of(db, repo, c.person) for c in comments})
