"""Importing an export only stores rows, which keeps its transaction short. This brings each lesson to life."""

from itertools import groupby

from sqlalchemy import select

from okl.admin.exchange.tables import Imported
from okl.engine.threads.matching import point_of
from okl.learn.threads.neighbours import store_point
from okl.platform.jobs.registry import batch_job
from okl.platform.service import Service
from okl.platform.store.session import chunks
from okl.records.lessons.history import Cause
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo

ADMIT = "exchange.admit"


@batch_job(ADMIT, size=20)
def admit(service: Service, keys: list[str]) -> None:
    ids = [int(key) for key in keys]
    with service.read() as db:
        imported = db.scalars(
            select(Imported).where(Imported.lesson_id.in_(ids)).order_by(Imported.repo_id)
        ).all()
        sources = db.scalars(select(Source).where(Source.lesson_id.in_(ids), Source.point.is_(None))).all()
    points = [(s, point_of(draft)) for s in sources if (draft := s.draft)]
    for repo_id, group in groupby(imported, lambda each: each.repo_id):
        with service.write() as db:
            lock_repo(db, repo_id)
            for source, point in points:
                if source.repo_id == repo_id:
                    store_point(db, db.get_one(Source, source.id), point)
            for each in group:
                cause = Cause(f"Imported from {each.place}.")
                refresh_lesson(db, db.get_one(Lesson, each.lesson_id), cause, reworded=True)


def admit_waiting(service: Service, repo_id: int) -> None:
    """For whoever cannot wait for the job."""
    waiting = select(Imported.lesson_id).join(Lesson).where(Imported.repo_id == repo_id, Lesson.version == 0)
    with service.read() as db:
        ids = db.scalars(waiting).all()
    for some in chunks(ids, 100):
        admit(service, [str(each) for each in some])
