"""Find lessons by their words, in any state."""

import re
from collections.abc import Collection

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import select

from okl.base.fields import pull_number_in
from okl.engine.briefing.index import STATES, Index
from okl.engine.briefing.model import Mask, load_model
from okl.engine.briefing.query_features import Probe, task_probe
from okl.engine.briefing.relevance import NEAR
from okl.engine.briefing.signals import measure
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson, Source
from okl.records.lessons.views import LessonView, views_of
from okl.records.repos.tables import Repo
from okl.serve.briefing.indexes import current_index
from okl.serve.briefing.versions import version_of
from okl.serve.lessons.detail import as_shared

MOST_FOUND = 100
_LONGEST_QUERY = 2000
_NAMED = 100.0
# Whoever searches for a name or a file wants it found, wherever the lesson has it.
_LEAST_WEIGHT = 4.0


class Found(LessonView, kw_only=True):
    score: float


class Results(Struct):
    items: list[Found]
    notice: str | None = None


def search(
    db: Db,
    repo: Repo,
    text: str,
    *,
    states: Collection[str] = (),
    limit: int = 20,
    for_agent: bool = False,
    among: Collection[int] | None = None,
) -> list[Found]:
    """Best first. An agent finds only lessons that are trusted and have left their pull request."""
    probe = task_probe(text[:_LONGEST_QUERY], load_model(), ignoring=frozenset())
    with current_index(db, version_of(db, repo)) as index:
        allowed = index.present.values.copy()
        if states:
            allowed &= np.array([state in states for state in STATES])[index.state.values]
        if for_agent:
            allowed &= index.public.values
        if among is not None:
            allowed &= np.isin(np.arange(len(allowed)), [index.rows.get(number, -1) for number in among])
        scores = _scores(index, probe, allowed)
        named = {
            number: _NAMED + nearness
            for number, nearness in _named(db, repo, text).items()
            if (row := index.rows.get(number)) is not None and allowed[row]
        }
        # A bare number may also be a word, such as a status code.
        scores = scores | named if text.strip().isdigit() else named or scores
    best = sorted(scores, key=lambda number: (-scores[number], number))[:limit]
    lessons = sorted(
        db.scalars(select(Lesson).where(Lesson.id.in_(best))), key=lambda each: best.index(each.id)
    )
    return [
        Found(**asdict(view if lesson.repo_id == repo.id else as_shared(view)), score=scores[lesson.id])
        for lesson, view in zip(lessons, views_of(db, lessons), strict=True)
    ]


def _named(db: Db, repo: Repo, text: str) -> dict[int, float]:
    """The lesson with this number, and then those of the pull request with it."""
    named: dict[int, float] = {}
    if (pr := pull_number_in(text)) is not None:
        sources = select(Source.lesson_id).filter_by(repo_id=repo.id, pr=pr)
        named = {number: 0 for number in db.scalars(sources) if number}
    if label := re.fullmatch(r"(?:[Ll]-?)?([0-9]{1,15})", text.strip()):
        named[int(label[1])] = 1
    return named


def _scores(index: Index, probe: Probe, allowed: Mask) -> dict[int, float]:
    mix = {name: max(weight, _LEAST_WEIGHT) for name, weight in index.model.mix["task"].items()}
    measures = measure(index.matrix, [probe], allowed, mix)
    signals = {name: values[0] for name, values in measures.signals.items()}
    matching = (signals.pop("meaning") > NEAR) | (sum(signals.values()) > 0)
    scores = np.sum(list(measures.weighed(mix).values()), axis=0)[0]
    return {
        index.entries[row].number: round(float(score), 3)
        for row, score in zip(measures.rows[matching].tolist(), scores[matching], strict=True)
    }
