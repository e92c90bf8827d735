"""Backtest all of a repository's detectors in one pass over its accepted code."""

import logging
from collections.abc import Sequence
from typing import cast

from sqlalchemy import select

from okl.base.diff import FileDiff
from okl.base.errors import Forbidden, Invalid, NotFound
from okl.enforce.detectors.accepted import branch_files, changed_files, merged_hunks, recent_merges
from okl.engine.detectors.backtest import Survey, judge, judge_companion
from okl.engine.detectors.values import Backtest, Drafted, Origin
from okl.engine.gate.values import Detector
from okl.engine.lessons.values import LIVE
from okl.platform.service import Service
from okl.records.detectors.changes import find_detector, note_backtest
from okl.records.detectors.queries import runnable
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.tables import Lesson
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.remote.github.connection import client_for
from okl.remote.github.repo_client import RepoClient

log = logging.getLogger(__name__)


def backtest_repo(service: Service, repo_id: int) -> None:
    with service.read() as db:
        live = select(StoredDetector, Lesson).join(Lesson).where(StoredDetector.repo_id == repo_id)
        rows = db.execute(live.where(Lesson.state.in_(LIVE), StoredDetector.spec.is_not(None))).all()
        if not rows:
            return
        repo, hunks, merges = db.get_one(Repo, repo_id), merged_hunks(db, repo_id), recent_merges(db, repo_id)
    drafts = [
        Drafted(runnable(stored, lesson), cast(Origin, stored.origin), tuple(stored.pulls))
        for stored, lesson in rows
    ]
    detectors, client = [each.detector for each in drafts], client_for(service, repo)
    merged, branch = Survey(detectors, hunks), _survey_branch(client, repo, detectors)
    changes = _merged_changes(client, merges, detectors)

    def result(index: int, drafted: Drafted) -> Backtest:
        if drafted.detector.kind == "companion":
            return judge_companion(drafted.detector, changes)
        in_pulls = merged.tally(index, frozenset(drafted.pulls))
        return judge(in_pulls, branch.tally(index) if branch else None, drafted.origin, len(drafted.pulls))

    results = [result(index, drafted) for index, drafted in enumerate(drafts)]
    with service.write() as db:
        lock_repo(db, repo_id)
        for (tested, _), backtest in zip(rows, results, strict=True):
            lesson = db.get(Lesson, tested.lesson_id)
            # A pattern that changed meanwhile has asked for a backtest of its own.
            if lesson and (stored := find_detector(db, lesson)) and stored.spec == tested.spec:
                note_backtest(db, lesson, backtest)


def _survey_branch(client: RepoClient | None, repo: Repo, detectors: Sequence[Detector]) -> Survey | None:
    if client is None or all(detector.kind == "companion" for detector in detectors):
        return None
    try:
        return Survey(detectors, branch_files(client, repo.default_branch, detectors))
    except (Forbidden, Invalid, NotFound) as error:
        log.warning("Backtesting %s on merged code alone: %s", repo.name, error)
        return None


def _merged_changes(
    client: RepoClient | None, merges: Sequence[int], detectors: Sequence[Detector]
) -> dict[int, list[FileDiff]]:
    wanted = any(detector.kind == "companion" for detector in detectors)
    return changed_files(client, merges) if client and wanted else {}
