"""An import only stores rows, which keeps its one transaction short. This brings each lesson to life."""

from itertools import groupby

from sqlalchemy import select

from okl.embedding import load_embedder
from okl.exchange.tables import Imported
from okl.learning.matching import point_of
from okl.learning.neighbours import store_point
from okl.lessons.history import Cause
from okl.lessons.refresh import refresh_lesson
from okl.lessons.tables import Lesson, Source
from okl.repos.registry import lock_repo
from okl.service import Service
from okl.work.registry import batch_job

ADMIT = "exchange.admit"


@batch_job(ADMIT, size=20)
def admit(service: Service, keys: list[str]) -> None:
    ids = [int(key) for key in keys]
    with service.read() as db:
        imported = db.scalars(
            select(Imported).where(Imported.lesson_id.in_(ids)).order_by(Imported.repo_id)
        ).all()
        sources = db.scalars(select(Source).where(Source.lesson_id.in_(ids), Source.point.is_(None))).all()
    points = [(s, point_of(draft, load_embedder())) for s in sources if (draft := s.draft)]
    for repo_id, group in groupby(imported, lambda each: each.repo_id):
        with service.write() as db:
            lock_repo(db, repo_id)
            for source, point in points:
                if source.repo_id == repo_id:
                    store_point(db, db.get_one(Source, source.id), point)
            for each in group:
                cause = Cause(f"Imported from {each.place}.")
                refresh_lesson(db, db.get_one(Lesson, each.lesson_id), cause, reworded=True)
