"""When a merged pull request renames a folder, the lessons and detectors that name it follow."""

from contextlib import suppress
from functools import cache

from sqlalchemy import select

from okl.base.diff import FileDiff
from okl.base.errors import NotFound, TooLarge
from okl.base.json import as_json
from okl.enforce.proofs.github import TreeOnGitHub
from okl.engine.gate.renames import followed, following, renamed_in
from okl.engine.lessons.values import LIVE
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.detectors.changes import log_detector
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.curation import set_wording
from okl.records.lessons.history import Cause
from okl.records.lessons.tables import Lesson
from okl.records.reviews.pulls import PullChanged
from okl.remote.github.errors import Rejected
from okl.remote.github.repo_jobs import RepoContext, repo_job

FOLLOW = "detectors.follow_renames"


def look_for_renames(db: Db, event: PullChanged) -> None:
    """It costs a request for each merge, so only where something is enforced."""
    repo, pull = event.repo, event.pull
    merged = event.live and event.state_changed and pull.state == "merged"
    if merged and repo.connected and pull.base_ref == repo.default_branch:
        its = select(StoredDetector.lesson_id).where(StoredDetector.repo_id == repo.id)
        if db.scalar(its.where(StoredDetector.level != "shadow").limit(1)):
            enqueue(db, FOLLOW, f"{repo.id}:{pull.number}")


@repo_job(FOLLOW)
def follow_renames(context: RepoContext, number: str) -> None:
    client, cause = context.client, Cause(f"#{number} renamed where it applies.")
    with suppress(NotFound, Rejected, TooLarge):  # checkouts still follow by their own history
        files = [
            FileDiff(entry["filename"], [], entry["status"], entry.get("previous_filename"))
            for entry in client.each(f"/pulls/{number}/files")
            if entry["status"] in ("added", "renamed")
        ]
        if not any(file.old_path for file in files):
            return
        after = TreeOnGitHub(client, context.repo.default_branch).blobs()
        moved_to = cache(renamed_in(files, lambda: after))
        with context.write() as (db, repo):
            rows = select(Lesson, StoredDetector).outerjoin(StoredDetector).where(Lesson.repo_id == repo.id)
            for lesson, stored in db.execute(rows).all():
                paths = list(followed(lesson.paths, moved_to))
                if set(paths) != set(lesson.paths) and (lesson.state in LIVE or stored):
                    set_wording(db, lesson, {"paths": paths}, cause)
                if (
                    stored
                    and stored.spec
                    and (new := following(stored.detector, moved_to)) != stored.detector
                ):
                    stored.spec = as_json(new)
                    log_detector(db, lesson, cause, {}, {"paths": new.paths})
