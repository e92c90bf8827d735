"""Answer a request for a briefing, or for the snapshot that a client briefs from when it must."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace
from sqlalchemy import or_, select

from okl.base.errors import Unavailable
from okl.engine.briefing.compose import USUAL_LIMIT, choose
from okl.engine.briefing.features import Features, features_of
from okl.engine.briefing.layout import briefing_of
from okl.engine.briefing.model import load_model
from okl.engine.briefing.offline import Snapshot
from okl.engine.briefing.question import read_query
from okl.engine.briefing.values import Briefing, Entry, Query
from okl.engine.lessons.values import LIVE
from okl.learn.ci.summary import flaky_notices
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, Role, unknown_repo
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo
from okl.serve.briefing import entries
from okl.serve.briefing.checklist import OFFERED, reranked
from okl.serve.briefing.indexes import current_index
from okl.serve.briefing.log import note_briefing
from okl.serve.briefing.versions import find_version, version_of

MOST_IN_SNAPSHOT = 10_000


class Request(Query, kw_only=True):
    repo: str
    channel: Annotated[str, Meta(pattern=r"^[a-z-]{1,20}$", description="Who asks, for the log.")] = "api"
    log: Annotated[bool, Meta(description="False for a trial, which counts as no showing.")] = True
    checklist: Annotated[bool, Meta(description="A language model reranks and writes a checklist.")] = False


def brief(service: Service, principal: Principal, request: Request, may_wait: bool = True) -> Briefing:
    """Raises WouldWait rather than wait for the index, unless it may."""
    role: Role = "agent" if request.checklist else "reader"  # a model's time is paid for
    if (repo := find_version(service, principal, request.repo, role)) is None:
        return briefing_of([], request, [unknown_repo(request.repo)], "")
    question = read_query(replace(request, limit=OFFERED) if request.checklist else request, load_model())
    with current_index(service, repo, may_wait) as index:
        lessons = choose(index, question, repo.approved_only)
    notices = question.notices
    if question.fingerprint:
        with service.read() as db:
            notices += flaky_notices(db, db.get_one(Repo, repo.id), question.fingerprint)
    steps = None
    if request.checklist and (lessons := [lesson for lesson in lessons if lesson.id not in request.exclude]):
        try:
            chosen = reranked(service, repo.id, request, lessons)
            lessons, steps = [lesson for lesson, _ in chosen], {lesson.id: step for lesson, step in chosen}
        except Unavailable as error:
            notices.append(f"There is no checklist. {error}")
        lessons = lessons[: request.limit or USUAL_LIMIT]
    briefing = briefing_of(lessons, request, notices, repo.revision, steps)
    if request.log and not request.advice:
        note_briefing(service, repo.id, request.channel, briefing.lessons)
    return briefing


def snapshot_of(db: Db, repo: Repo) -> Snapshot:
    """Only what some briefing could show. Of a very large store, the active and the lately useful."""
    version = version_of(db, repo)
    briefable = or_(Lesson.state.in_((*LIVE, "quarantined")), Lesson.retirement.in_(("wrong", "replaced")))
    own = db.scalars(
        select(Lesson.id)
        .where(Lesson.repo_id == repo.id, Lesson.trusted, ~Lesson.void, briefable)
        .order_by((Lesson.state == "active").desc(), Lesson.active_at.desc())
        .limit(MOST_IN_SNAPSHOT + 1)
    ).all()
    shared = db.scalars(select(Lesson.id).where(entries.shared_with(repo))).all()
    held = [*entries.load(db, own[:MOST_IN_SNAPSHOT]), *entries.load_shared(db, shared)]
    if version.approved_only:
        held = [pair for pair in held if pair[0].approved or not pair[0].is_briefed_somewhere]
    cut = [f"The snapshot holds only {MOST_IN_SNAPSHOT:,} of the lessons."] * (len(own) > MOST_IN_SNAPSHOT)
    return Snapshot(version.revision, load_model().version, [_for_clients(*each) for each in held], cut)


def _for_clients(entry: Entry, features: Features) -> entries.Held:
    if entry.is_briefed_somewhere:
        return entry, features
    pointer = Entry(id=entry.id, number=entry.number, state=entry.state, replaced_by=entry.replaced_by)
    return pointer, features_of("", "", [], load_model())
