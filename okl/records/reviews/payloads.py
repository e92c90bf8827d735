"""The fields of GitHub's review events that okl uses. Nearly all can be missing or null."""

from datetime import datetime
from functools import lru_cache

from msgspec import UNSET, Struct, UnsetType, field

from okl.base.fields import GitHubId, Number
from okl.base.text.sanitise import clean_code
from okl.records.repos.trust import GHOST, Person

_clean = lru_cache(maxsize=1024)(clean_code)  # each delivery of a pull request repeats its names


def clean_field(text: str | None, longest: int) -> str:
    return _clean((text or "")[:longest])


class User(Struct):
    login: str = GHOST
    id: GitHubId = 0
    type: str = "User"


class Authored(Struct, kw_only=True):
    user: User | None = None
    author_association: str | None = None
    html_url: str | None = None
    body: str | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None

    @property
    def person(self) -> Person:
        user = self.user or User()
        login = clean_field(user.login, 100).lower()
        is_bot = user.type == "Bot" or login.endswith("[bot]")
        return Person(login, user.id, is_bot, clean_field(self.author_association or "NONE", 30))


class Identified(Struct):
    id: GitHubId = 0


class Ref(Struct):
    ref: str | None = None
    sha: str | None = None
    repo: Identified | UnsetType | None = UNSET  # None for a fork that was deleted


class PullRequest(Authored, kw_only=True):
    number: Number
    state: str = "open"
    title: str | None = None
    merged: bool | None = None
    merged_at: datetime | None = None
    closed_at: datetime | None = None
    merge_commit_sha: str | None = None
    head: Ref | None = None
    base: Ref | None = None


class Merge(Struct):
    merged_at: datetime | None = None


class Issue(PullRequest, kw_only=True):
    pull_request: Merge | None = None


class Posted(Authored, kw_only=True):
    """A comment of any kind, or a review."""

    id: GitHubId
    in_reply_to_id: GitHubId | None = None
    path: str | None = None
    diff_hunk: str | None = None
    line: Number | None = None
    start_line: Number | None = None
    original_line: Number | None = None
    original_start_line: Number | None = None
    original_commit_id: str | None = None
    submitted_at: datetime | None = None
    state: str | None = None


class Repository(Struct):
    default_branch: str | None = None


class Event(Struct, kw_only=True):
    repository: Repository = field(default_factory=Repository)


class Commit(Struct):
    id: str = ""
    message: str = ""
    timestamp: datetime | None = None


class PushEvent(Event):
    ref: str = ""
    commits: list[Commit] | None = None


class PullEvent(Event):
    pull_request: PullRequest
    action: str = ""


class ReviewCommentEvent(Event):
    action: str
    pull_request: PullRequest
    comment: Posted


class ReviewEvent(Event):
    action: str
    pull_request: PullRequest
    review: Posted


class IssueCommentEvent(Event):
    action: str
    issue: Issue
    comment: Posted


class ReviewThread(Struct):
    comments: list[Posted]


class ThreadEvent(Event):
    action: str
    pull_request: PullRequest
    thread: ReviewThread
    updated_at: datetime | None = None


class RepositoryEvent(Struct):
    action: str
