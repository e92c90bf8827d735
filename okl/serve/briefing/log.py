"""Note which lessons were shown. Rows wait in memory for a moment, so that no request waits for a write."""

import logging
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import insert, select
from sqlalchemy.exc import SQLAlchemyError

from okl.engine.briefing.values import Briefed
from okl.engine.lessons.ids import lesson_number
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo
from okl.serve.briefing.tables import LoggedBriefing, Showing

_WAIT_SECONDS = 1.0

log = logging.getLogger(__name__)
_waiting: WeakKeyDictionary[Service, list[dict[str, Any]]] = WeakKeyDictionary()
_noting, _writing = threading.Lock(), threading.Lock()


def note_briefing(service: Service, repo_id: int, channel: str, lessons: Sequence[Briefed]) -> None:
    scores = {lesson.id: lesson.score for lesson in lessons}
    with _noting:
        if service not in _waiting:
            timer = threading.Timer(_WAIT_SECONDS, write_log, [service])
            timer.daemon = False  # a stopping server still writes what waits
            timer.start()
        row: dict[str, Any] = {
            "repo_id": repo_id,
            "at": service.clock(),
            "channel": channel,
            "scores": scores,
        }
        row["cards"] = {lesson.id for lesson in lessons if lesson.form == "card"}
        _waiting.setdefault(service, []).append(row)


def write_log(service: Service) -> None:
    with _writing:
        with _noting:
            rows = _waiting.pop(service, [])
        try:
            for some in chunks(rows):
                with service.write() as db:
                    _write(db, some)
        except SQLAlchemyError as error:
            log.warning("Up to %d briefings could not be logged: %s", len(rows), error)


def _write(db: Db, rows: Sequence[dict[str, Any]]) -> None:
    # A repository or a lesson may have been erased while its row waited.
    repos = set(db.scalars(select(Repo.id).where(Repo.id.in_({row["repo_id"] for row in rows}))))
    if not (rows := [row for row in rows if row["repo_id"] in repos]):
        return
    # Every conversation lists the rules, so only a card counts as a lesson's chance to help.
    shown = Counter[tuple[int, int]]()
    for row in rows:
        cards = row.pop("cards")
        for label in row["scores"]:
            shown[row["repo_id"], lesson_number(label)] += label in cards
    db.connection().execute(insert(LoggedBriefing), rows)
    lessons = set(db.scalars(select(Lesson.id).where(Lesson.id.in_({number for _, number in shown}))))
    if not lessons:
        return
    first = db.upsert(Showing)
    again = {"times": Showing.times + first.excluded.times, "last_at": first.excluded.last_at}
    db.connection().execute(
        first.on_conflict_do_update(index_elements=["repo_id", "lesson_id"], set_=again),
        [
            {"repo_id": repo_id, "lesson_id": number, "times": times, "first_at": db.now, "last_at": db.now}
            for (repo_id, number), times in sorted(shown.items())
            if number in lessons
        ],
    )
