"""Read lessons from the store as the ranker holds them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, and_, case, func, select

from okl.engine.briefing.features import Features, features_of
from okl.engine.briefing.model import load_model
from okl.engine.briefing.values import Citation, Entry
from okl.engine.lessons.values import COVERED, LIVE, Draft, Example
from okl.platform.store.session import Db, chunks
from okl.records.lessons.evidence import ON_ITS_PULL, pull_state
from okl.records.lessons.people import IS_APPROVED
from okl.records.lessons.tables import Lesson, Source
from okl.records.proofs.queries import drifted_lessons
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.serve.briefing.tables import ReportedOutcome, StoredEntry
from okl.serve.briefing.versions import RepoVersion

Held = tuple[Entry, Features]

_MOST_SOURCES = 12
_MERIT = case({"helped": 1.0, "irrelevant": -0.5}, value=ReportedOutcome.outcome, else_=-1.0)
_SOURCE_COLUMNS = (
    *(Source.lesson_id, Source.kind, Source.pr, Source.branch, Source.comment_id, Source.url),
    *(Source.wording, Source.worded_by, Source.fingerprint, Source.created_at),
    *(Pull.state, Pull.head_ref, Pull.from_fork),
)
_unpack = msgspec.msgpack.Decoder(Held).decode


def is_stored() -> ColumnElement[bool]:
    return and_(
        StoredEntry.lesson_id == Lesson.id,
        StoredEntry.version == Lesson.version,
        StoredEntry.model == load_model().version,
    )


def load(db: Db, numbers: Sequence[int]) -> Iterator[Held]:
    """From the stored entry where that is current, and otherwise worked out now."""
    for some in chunks(numbers):
        stored = select(Lesson.id, StoredEntry.packed).join(StoredEntry, is_stored())
        packed = dict(db.execute(stored.where(Lesson.id.in_(some))).all())
        yield from map(_unpack, packed.values())
        if missing := [number for number in some if number not in packed]:
            yield from work_out(db, missing)


def work_out(db: Db, numbers: Sequence[int]) -> list[Held]:
    """For lessons of one repository."""
    lessons = db.scalars(select(Lesson).where(Lesson.id.in_(numbers))).all()
    if not lessons:
        return []
    sources = defaultdict(list)
    for source in db.execute(
        select(*_SOURCE_COLUMNS)
        .outerjoin(Pull, ON_ITS_PULL)
        .where(Source.lesson_id.in_(numbers), Source.kind != "record", Source.trusted, ~Source.withdrawn)
        .order_by(Source.created_at.desc(), Source.id.desc())
    ):
        sources[source.lesson_id].append(source)
    merits = dict(
        db.execute(
            select(ReportedOutcome.lesson_id, func.sum(_MERIT))
            .where(ReportedOutcome.lesson_id.in_(numbers), ReportedOutcome.repo_id == lessons[0].repo_id)
            .group_by(ReportedOutcome.lesson_id)
        ).all()
    )
    drifted = drifted_lessons(db, lessons[0].repo_id)
    approved = set(db.scalars(select(Lesson.id).where(Lesson.id.in_(numbers), IS_APPROVED)))
    held = [_own(lesson, sources[lesson.id]) for lesson in lessons]
    for entry, _ in held:
        entry.merit, entry.drifted = float(merits.get(entry.number, 0)), entry.number in drifted
        entry.approved |= entry.number in approved
    return held


def shared_with(repo: Repo | RepoVersion) -> ColumnElement[bool]:
    """Other repositories' lessons that this one may see."""
    is_live = Lesson.state.in_(LIVE)
    return (Lesson.shared_with == repo.owner) & (Lesson.repo_id != repo.id) & is_live & ~Lesson.void


def load_shared(db: Db, numbers: Sequence[int]) -> Iterator[Held]:
    """Their words, and nothing of where they came from."""
    for some in chunks(numbers):
        for lesson in db.scalars(select(Lesson).where(Lesson.id.in_(some))):
            entry, features = _own(lesson, [])
            entry.shared, entry.cited_paths, entry.covered = True, (), False
            entry.approved = entry.worded = True  # an admin chose to share these words
            yield entry, features


def _own(lesson: Lesson, sources: list[Any]) -> Held:
    """What is said on an open pull request has no bearing on a lesson that others already see."""
    counts = "merged" if lesson.released else "open"
    sources = [source for source in sources if pull_state(source, source.state) == counts]
    draft = lesson.draft
    repeats = [msgspec.convert(s.wording, Draft) for s in sources[:_MOST_SOURCES] if s.wording]
    examples: list[Example] = list(dict.fromkeys(each.example for each in (draft, *repeats) if each.example))
    # Anyone can give a fork's branch the name of one of ours.
    branches = {s.branch or s.head_ref for s in sources if not s.from_fork} - {None, ""}
    entry = Entry(
        **asdict(draft),
        id=lesson.label,
        number=lesson.id,
        version=lesson.version,
        state=lesson.state,
        sources=tuple(Citation(s.pr, s.comment_id, s.url) for s in sources[:_MOST_SOURCES]),
        cited_paths=tuple(dict.fromkeys(example.path for example in examples if example.path)),
        seen=lesson.seen,
        refuted=lesson.reason if lesson.retirement == "wrong" else None,
        trusted=lesson.trusted,
        released=lesson.released,
        prs=() if lesson.released else tuple(sorted({s.pr for s in sources if s.pr})),
        branches=() if lesson.released else tuple(sorted(branches)),
        fingerprints=tuple(sorted({s.fingerprint for s in sources if s.fingerprint})),
        replaced_by=lesson.replaced_by,
        covered=lesson.checked in COVERED,
        approved=lesson.recorded_by is not None or lesson.retirement == "wrong",
        worded="title" in lesson.edited or any(source.worded_by for source in sources),
        raised_at=sources[0].created_at if sources else 0.0,
        raised_on=tuple(each.example.path for each in repeats if each.example and each.example.path),
    )
    # Repeats put the point in other words, which a task may use too.
    other_words = "\n".join(dict.fromkeys(each.title for each in repeats if each.title != draft.title))
    return entry, features_of(draft.title, f"{draft.body}\n{other_words}", examples, load_model())
