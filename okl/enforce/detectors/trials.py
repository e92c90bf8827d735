"""Backtest all of a repository's detectors in one pass, or take in what a checkout found."""

import hashlib
import logging
from collections.abc import Sequence
from typing import NamedTuple, cast

import msgspec
from msgspec.structs import replace
from sqlalchemy import select

from okl.base.errors import Forbidden, Invalid, NotFound
from okl.base.text.sanitise import clean_value
from okl.enforce.detectors.accepted import as_whole, branch_files, merged_diffs, merged_hunks, recent_merges
from okl.enforce.detectors.objections import misses_its_examples, objections_to
from okl.engine.detectors.backtest import judge
from okl.engine.detectors.examples import catches
from okl.engine.detectors.history import (
    AcceptedChange,
    CheckoutCounts,
    CheckoutTrial,
    CheckoutTrials,
    Trial,
    replay,
)
from okl.engine.detectors.survey import Survey
from okl.engine.detectors.values import HITS_KEPT, Backtest, Caught, MatchCount, Origin
from okl.engine.gate.settings import SETTINGS_FILE, GateSettings, gate_settings
from okl.engine.lessons.values import LIVE
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.detectors.changes import find_detector, note_backtest
from okl.records.detectors.queries import runnable
from okl.records.detectors.tables import Drafting, StoredDetector
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.remote.github.repo_client import RepoClient

_MOST_MERGES = 5000
log = logging.getLogger(__name__)


class _Tested(NamedTuple):
    stored: StoredDetector
    lesson: Lesson
    trial: Trial

    @property
    def basis(self) -> str:
        plain = replace(self.trial.detector, level="shadow", title="", fix="")
        return hashlib.sha256(msgspec.json.encode(replace(self.trial, detector=plain))).hexdigest()[:24]


def backtest_repo(service: Service, repo_id: int, client: RepoClient | None, only_new: bool = False) -> None:
    """A checkout's backtest saw more than a server can, so only what was merged after it may overturn it."""
    with service.read() as db:
        rows = [each for each in _tested(db, repo_id) if not (only_new and each.stored.backtest)]
        if not rows:
            return
        repo, hunks, merges = db.get_one(Repo, repo_id), merged_hunks(db, repo_id), recent_merges(db, repo_id)
    trials = [
        replace(each.trial, since=max(each.trial.since, last.until + 1))
        if (last := each.stored.result)
        else each.trial
        for each in rows
    ]
    settings, diffs = _from_github(client, repo, merges)
    whole = {change.pr for change in diffs}
    changes = (
        as_whole(change._replace(files=settings.watched(change.files)))
        for change in (*diffs, *(hunk for hunk in hunks if hunk.pr not in whole))
    )
    results = [
        judged(each.stored, Backtest(merged=counts.since, earlier=counts.earlier))
        for each, counts in zip(rows, replay(trials, changes), strict=True)
    ]
    branch = _on_branch(client, repo, settings, rows, results) if client else {}
    with service.write() as db:
        lock_repo(db, repo_id)
        for index, (tested, result) in enumerate(zip(rows, results, strict=True)):
            lesson = db.get(Lesson, tested.lesson.id)
            stored = lesson and find_detector(db, lesson)
            # A pattern that changed meanwhile has asked for a backtest of its own.
            if lesson and stored and stored.spec == tested.stored.spec:
                last = stored.result
                is_overturned = result.outcome == "failed" and last == tested.stored.result
                stands = last if last and last.commit and not is_overturned else None
                _keep(db, lesson, stored, stands or replace(result, branch=branch.get(index)))


def trials_for_checkout(db: Db, repo_id: int) -> CheckoutTrials:
    trials = [
        CheckoutTrial(each.trial, each.basis, last.commit, last.until)
        if (last := each.stored.result) and last.basis == each.basis
        else CheckoutTrial(each.trial, each.basis)
        for each in _tested(db, repo_id)
    ]
    merged = select(Pull.merge_sha, Pull.number, Pull.author_is_bot).filter_by(
        repo_id=repo_id, state="merged"
    )
    pulls = db.execute(merged.order_by(Pull.number.desc()).limit(_MOST_MERGES)).all() if trials else []
    return CheckoutTrials(
        trials, {sha: pr for sha, pr, _ in pulls if sha}, [pr for _, pr, bot in pulls if bot]
    )


def take_from_checkout(db: Db, repo_id: int, found: CheckoutCounts) -> None:
    """The repository is locked. Counts for a pattern or scope that has changed meanwhile are dropped."""
    for each in _tested(db, repo_id):
        if (counts := found.counts.get(each.basis)) is None:
            continue
        since = replace(counts.since, hits=counts.since.hits[:HITS_KEPT])
        since = msgspec.convert(clean_value(msgspec.to_builtins(since)), MatchCount)
        last = each.stored.result
        if since.hits and not (last and last.commit):
            _have_judged_again(db, each.stored)
        looked_at = last.looked_at if last and last.looked_at is not None else since.places_hit
        backtest = Backtest(
            merged=since,
            earlier=replace(counts.earlier, hits=()),
            commit=found.commit[:64],
            until=min(found.until, db.now),
            basis=each.basis,
            looked_at=min(looked_at, since.places_hit),
        )
        if backtest.unseen:
            _ask_again(db, each.stored)
        _keep(db, each.lesson, each.stored, backtest)


def judged(stored: StoredDetector, counts: Backtest) -> Backtest:
    """The reader's word on a pattern's findings holds for as long as the pattern does."""
    counts = replace(counts, confirmed=counts.confirmed or bool(stored.result and stored.result.confirmed))
    return judge(counts, stored.detector.kind, cast(Origin, stored.origin), len(stored.pulls))


def _have_judged_again(db: Db, stored: StoredDetector) -> None:
    """The reader has not seen what the pattern flags in the commits."""
    if stored.origin == "model":
        _ask_again(db, stored)
        stored.backtest = stored.backtest and stored.backtest | {"confirmed": False}


def _ask_again(db: Db, stored: StoredDetector) -> None:
    if stored.origin == "model" and (drafting := db.get(Drafting, stored.lesson_id)):
        drafting.rounds = drafting.rounds or 1


def _keep(db: Db, lesson: Lesson, stored: StoredDetector, counts: Backtest) -> None:
    objections = sorted(objections_to(db, lesson), key=lambda each: (each.pr is not None, each.at))
    later = [each for each in objections if each.pr != objections[0].pr]
    caught = [
        Caught(each.pr, each.path, each.url) for each in later if each.pr and catches(stored.detector, each)
    ]
    result = judged(stored, replace(counts, later=len(later), caught=tuple(caught)))
    if result.outcome != "failed" and misses_its_examples(stored.detector, objections):
        result = replace(result, outcome="inconclusive", reason="it misses the lesson's own example")
    note_backtest(db, lesson, result)


def _tested(db: Db, repo_id: int) -> list[_Tested]:
    live = select(StoredDetector, Lesson).join(Lesson).where(StoredDetector.repo_id == repo_id)
    rows = db.execute(
        live.where(Lesson.state.in_(LIVE), StoredDetector.spec.is_not(None)).order_by(Lesson.id)
    )
    return [_Tested(stored, lesson, _trial(db, stored, lesson)) for stored, lesson in rows.all()]


def _trial(db: Db, stored: StoredDetector, lesson: Lesson) -> Trial:
    raised = select(Source.created_at, Source.pr).where(Source.lesson_id == lesson.id, Source.trusted)
    sources = db.execute(raised.where(~Source.withdrawn)).all()
    since = min([lesson.created_at, *(at for at, _ in sources)])
    return Trial(runnable(stored, lesson), since, tuple(sorted({pr for _, pr in sources if pr})))


def _from_github(
    client: RepoClient | None, repo: Repo, merges: dict[int, float]
) -> tuple[GateSettings, list[AcceptedChange]]:
    try:
        if client:
            return gate_settings(client.file(SETTINGS_FILE, repo.default_branch)), list(
                merged_diffs(client, merges)
            )
    except (Forbidden, Invalid, NotFound) as error:
        log.warning("Backtesting %s on review hunks alone: %s", repo.name, error)
    return GateSettings(), []


def _on_branch(
    client: RepoClient,
    repo: Repo,
    settings: GateSettings,
    rows: Sequence[_Tested],
    results: Sequence[Backtest],
) -> dict[int, MatchCount]:
    """The archive is fetched only for the patterns that too few changes could judge."""
    wanted = {
        index: each.trial.detector
        for index, each in enumerate(rows)
        if results[index].outcome == "inconclusive"
        and each.trial.detector.kind in ("ast", "regex", "required")
        and not (each.stored.result and each.stored.result.commit)
    }
    if not (detectors := list(wanted.values())):
        return {}
    try:
        survey = Survey(detectors, branch_files(client, repo.default_branch, settings, detectors))
    except (Forbidden, Invalid, NotFound) as error:
        log.warning("Backtesting %s without its default branch: %s", repo.name, error)
        return {}
    return {index: survey.tally(position) for position, index in enumerate(wanted)}
