"""GitHub's review events, turned into stored facts."""

from datetime import UTC, datetime

from msgspec.structs import replace

from okl.base.times import seconds
from okl.engine.threads.thread import ThreadKind
from okl.platform.store.session import Db
from okl.records.inbox.handlers import Arrival
from okl.records.reviews.comments import note_comment
from okl.records.reviews.commits import note_landed
from okl.records.reviews.payloads import (
    Event,
    IssueCommentEvent,
    Posted,
    PullEvent,
    PushEvent,
    RepositoryEvent,
    ReviewCommentEvent,
    ReviewEvent,
    ThreadEvent,
)
from okl.records.reviews.pulls import follow_new_trunks, note_pull
from okl.records.reviews.tables import Pull, Resolution
from okl.records.reviews.trunks import Trunks, trunks_in_delivery

# An edit within the same second still wins against the original.
_EDIT = 0.5
_BRANCHES = "refs/heads/"


def pull_request_changed(db: Db, event: PullEvent, arrival: Arrival) -> None:
    note_pull(db, _trunks(event, arrival), event.pull_request, arrival.live, event.action)


def review_comment_changed(db: Db, event: ReviewCommentEvent, arrival: Arrival) -> None:
    pull = note_pull(db, _trunks(event, arrival), event.pull_request, arrival.live)
    _note(db, arrival, pull, "review_comment", event.comment, event.action)


def general_comment_changed(db: Db, event: IssueCommentEvent, arrival: Arrival) -> None:
    if merge := event.issue.pull_request:
        pull = note_pull(
            db, _trunks(event, arrival), replace(event.issue, merged_at=merge.merged_at), arrival.live
        )
        _note(db, arrival, pull, "issue_comment", event.comment, event.action)


def review_changed(db: Db, event: ReviewEvent, arrival: Arrival) -> None:
    pull = note_pull(db, _trunks(event, arrival), event.pull_request, arrival.live)
    # Most reviews only carry their inline comments. An empty edit or dismissal must still be remembered.
    if event.review.body or event.action != "submitted":
        # A review may lack the time of its last edit. Its arrival stands in or, in history, its pull request's.
        edited = event.review.updated_at or (
            datetime.fromtimestamp(arrival.received_at, UTC)
            if arrival.live
            else event.pull_request.updated_at
        )
        at = edited if event.action == "edited" else event.review.submitted_at
        # GitHub also dismisses approvals by itself after a push, so a dismissal takes back no advice.
        _note(db, arrival, pull, "review", replace(event.review, updated_at=at), event.action)


def thread_resolution_changed(db: Db, event: ThreadEvent, arrival: Arrival) -> None:
    pull = note_pull(db, _trunks(event, arrival), event.pull_request, arrival.live)
    for comment in event.thread.comments:
        _note(db, arrival, pull, "review_comment", comment, "created")
    if event.thread.comments:
        first, resolved = event.thread.comments[0], event.action == "resolved"
        thread_id = first.in_reply_to_id or first.id
        revision = seconds(event.updated_at or event.pull_request.updated_at) + _EDIT * resolved
        known = db.get(Resolution, (arrival.repo.id, thread_id))
        if known is None or revision > known.revision:
            db.merge(
                Resolution(repo_id=arrival.repo.id, thread_id=thread_id, resolved=resolved, revision=revision)
            )


def repository_changed(db: Db, event: RepositoryEvent, arrival: Arrival) -> None:
    """The inbox takes in every delivery's description of its repository, which may have a new default branch."""
    follow_new_trunks(db, arrival.repo, arrival.live)


def commits_pushed(db: Db, event: PushEvent, arrival: Arrival) -> None:
    if event.ref.startswith(_BRANCHES) and event.ref.removeprefix(_BRANCHES) in _trunks(event, arrival):
        note_landed(db, arrival.repo, event.commits or [], arrival.live)


def _trunks(event: Event, arrival: Arrival) -> Trunks:
    return trunks_in_delivery(arrival.repo, event.repository.default_branch, arrival.live)


def _note(db: Db, arrival: Arrival, pull: Pull, kind: ThreadKind, seen: Posted, action: str) -> None:
    revision = seconds(seen.updated_at or seen.created_at) + _EDIT * (action == "edited")
    note_comment(
        db, arrival.repo, pull, kind, seen, revision=revision, deleted=action == "deleted", live=arrival.live
    )
