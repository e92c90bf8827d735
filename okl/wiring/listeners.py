"""Who listens to each event, in the order in which they are called."""

from okl.admin.exchange import branch as imports
from okl.admin.rulebook import jobs as rulebook
from okl.admin.sessions import jobs as sessions
from okl.enforce.checks import jobs as checks
from okl.enforce.detectors import jobs as detectors
from okl.enforce.detectors import renames
from okl.enforce.proofs import jobs as proofs
from okl.learn.checkup import jobs as checkup
from okl.learn.ci import jobs as ci
from okl.learn.commands.dispatch import CommandAnswered, run_commands
from okl.learn.github import (
    erased,
    following,
    installations,
    objections,
    people,
    replies,
    reverts,
    sync,
    thumbs,
)
from okl.learn.proposals import listeners as proposals
from okl.learn.reader import jobs as reader
from okl.learn.threads import jobs as threads
from okl.learn.threads.pipeline import ThreadLearned
from okl.platform.events import LISTENERS, Listener
from okl.records.detectors import changes, merging
from okl.records.detectors.changes import LevelChanged, VerdictChanged
from okl.records.erasure import PersonErased
from okl.records.inbox.handlers import HANDLERS, Handler
from okl.records.lessons import jobs as lessons
from okl.records.lessons.curation import LessonsMerged, MergeUndone
from okl.records.lessons.refresh import LessonChanged
from okl.records.lessons.undo import DetectorUndone
from okl.records.repos.registry import RepoTransferred
from okl.records.repos.settings import SettingsChanged
from okl.records.repos.trust import TrustChanged
from okl.records.reviews import handlers as reviews
from okl.records.reviews import new_code
from okl.records.reviews.comments import CommentChanged
from okl.records.reviews.pulls import PullChanged, follow_release_branches
from okl.serve.briefing import jobs as briefing

GITHUB_EVENTS: dict[str, list[Handler]] = {
    "check_run": [Handler(checks.rerun_requested, "rerequested"), Handler(ci.check_completed, "completed")],
    "check_suite": [Handler(checks.rerun_requested, "rerequested")],
    "installation": [Handler(installations.installation_changed, needs_repo=False)],
    "installation_repositories": [Handler(installations.installation_changed, needs_repo=False)],
    "issue_comment": [Handler(reviews.general_comment_changed, "created", "edited", "deleted")],
    "merge_group": [Handler(checks.group_formed, "checks_requested")],
    "pull_request": [
        Handler(checks.base_changed, "edited"),
        Handler(ci.remember_head, "opened", "synchronize", "reopened"),
        Handler(
            reviews.pull_request_changed,
            "opened",
            "synchronize",
            "edited",
            "ready_for_review",
            "closed",
            "reopened",
        ),
    ],
    "pull_request_review": [Handler(reviews.review_changed, "submitted", "edited", "dismissed")],
    "pull_request_review_comment": [Handler(reviews.review_comment_changed, "created", "edited", "deleted")],
    "pull_request_review_thread": [Handler(reviews.thread_resolution_changed, "resolved", "unresolved")],
    "push": [
        Handler(reviews.commits_pushed),
        Handler(sync.branch_pushed),
        Handler(new_code.pushed),
    ],
    "repository": [
        Handler(installations.repository_deleted, "deleted"),
        Handler(reviews.repository_changed, "renamed", "transferred", "edited", "privatized", "publicized"),
    ],
    "status": [Handler(ci.status_set)],
    "workflow_job": [Handler(ci.job_completed, "completed")],
    "workflow_run": [Handler(ci.run_completed, "completed")],
}

OWN_EVENTS: dict[type, list[Listener]] = {
    new_code.CodeLanded: [
        proofs.follow_new_code,
        checkup.follow_new_code,
        imports.follow_new_code,
        rulebook.follow_new_code,
    ],
    CommandAnswered: [replies.answer_command],
    CommentChanged: [people.look_up_author, following.look_more_often, threads.learn_changed_thread],
    DetectorUndone: [changes.restore],
    LessonChanged: [
        briefing.store_soon,
        checkup.follow_lesson,
        ci.follow_lesson,
        detectors.follow_lesson,
        following.follow_sources,
        replies.update_notes,
        threads.follow_lesson,
    ],
    LessonsMerged: [merging.hand_over],
    MergeUndone: [merging.take_back],
    LevelChanged: [checks.follow_level],
    PersonErased: [
        proposals.forget_person,
        ci.erase_their_logs,
        detectors.forget_person,
        erased.erase_person,
        reader.forget_answers,
        proofs.erased,
        sessions.sign_out_erased,
    ],
    PullChanged: [
        proposals.follow_branch,
        checks.follow_pull,
        detectors.follow_merge,
        renames.look_for_renames,
        following.look_at_the_merge,
        reverts.look_into_revert,
        lessons.follow_pull,
        new_code.merged,
        reader.read_history,
    ],
    RepoTransferred: [lessons.stop_sharing],
    SettingsChanged: [checks.follow_settings, follow_release_branches],
    ThreadLearned: [run_commands, objections.read_answers_to_note, replies.note_thread, reader.read_history],
    TrustChanged: [
        ci.follow_trust,
        thumbs.weigh_their_thumbs,
        threads.learn_their_threads,
        lessons.withdraw_their_backing,
    ],
    VerdictChanged: [checks.follow_verdict],
}


def connect_listeners() -> None:
    HANDLERS.update(GITHUB_EVENTS)
    LISTENERS.update(OWN_EVENTS)
