"""When the server asks its own reader."""

from sqlalchemy import delete

from okl.base.times import DAY
from okl.learn.reader.tables import Answer
from okl.platform.jobs.registry import every
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased


def forget_answers(db: Db, event: PersonErased) -> None:
    db.connection().execute(delete(Answer).where(Answer.repo_id == event.repo.id))


@every(DAY, "llm.prune")
def prune_answers(service: Service) -> None:
    with service.write() as db:
        db.connection().execute(delete(Answer).where(Answer.at < db.now - 30 * DAY))
