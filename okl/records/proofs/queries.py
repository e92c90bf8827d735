"""Read proofs from the store."""

from typing import cast

import msgspec
from sqlalchemy import or_, select

from okl.base.times import moment
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import LIVE
from okl.engine.proofs.values import Proof, ProofView, Run, RunView, Standing
from okl.platform.store.session import Db
from okl.records.lessons.refusals import is_merged
from okl.records.lessons.tables import Lesson, Source
from okl.records.proofs.tables import ProofRun, StoredProof
from okl.records.repos.tables import Repo

_RUNS_SHOWN = 50


def runs_of(stored: StoredProof) -> tuple[Run, ...]:
    return msgspec.convert(stored.runs, tuple[Run, ...])


def current_proofs(db: Db, repo: Repo) -> list[Proof]:
    """Those of the live lessons that this repository sees, and of the lessons merged into them."""
    rows = db.execute(
        select(StoredProof, Lesson, Source.url)
        .join(Lesson, Lesson.id == StoredProof.lesson_id)
        .outerjoin(Source, (Source.id == Lesson.lead_source_id) & (Source.repo_id == repo.id))
        .where(StoredProof.repo_id == repo.id)
        .where(or_(Lesson.repo_id == repo.id, Lesson.shared_with == repo.owner))
        .order_by(Lesson.id)
    )
    return [
        Proof(
            lesson_id=lesson_label(stored.lesson_id),
            title=lesson.title,
            url=url or None,
            paths=tuple(stored.paths or lesson.paths),
            runs=runs_of(stored),
        )
        for stored, lesson, url in rows
        if (heir := _merged_into(db, lesson)).state in LIVE and heir.trusted
    ]


def _merged_into(db: Db, lesson: Lesson) -> Lesson:
    """A proof stays under its own id, which is what the checkout saves its command by."""
    seen = set()
    while lesson.id not in seen and is_merged(db, lesson):
        seen.add(lesson.id)
        lesson = db.get_one(Lesson, lesson.replaced_by)
    return lesson


def drifted_lessons(db: Db, repo_id: int) -> set[int]:
    """Row numbers. A change to this set raises the version of the lesson and of the repository."""
    drifted = select(StoredProof.lesson_id).where(
        StoredProof.repo_id == repo_id, StoredProof.standing != "holds"
    )
    return set(db.scalars(drifted))


def proof_view(db: Db, repo_id: int, lesson: Lesson) -> ProofView:
    """With its latest runs, newest first."""
    stored = db.get(StoredProof, (repo_id, lesson.id))
    runs = db.scalars(
        select(ProofRun)
        .where(ProofRun.repo_id == repo_id, ProofRun.lesson_id == lesson.id)
        .order_by(ProofRun.id.desc())
        .limit(_RUNS_SHOWN)
    )
    return ProofView(
        lesson_id=lesson.label,
        standing=cast(Standing, stored.standing) if stored else None,
        paths=tuple((stored and stored.paths) or lesson.paths),
        runs=[
            RunView(
                at=moment(run.at), by=run.actor, passed=run.passed, command=run.command, output=run.output
            )
            for run in runs
        ],
    )
