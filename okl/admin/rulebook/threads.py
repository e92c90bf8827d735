"""Give a store the ledger's knowledge of threads, so that it neither reads them again nor makes rules twice."""

from collections.abc import Iterable

from sqlalchemy import select

from okl.base.json import as_json
from okl.engine.rulebook.values import Ledger
from okl.learn.reader.waiting import IS_THREAD
from okl.learn.threads.neighbours import store_point
from okl.learn.threads.showing import basis_of
from okl.platform.store.session import Db
from okl.records.detectors.tables import Drafting
from okl.records.lessons.readings import Reading
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sources import weigh_source
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import ThreadKey, read_conversation


def thread_name(source: Source) -> str:
    return f"{source.pr}/{source.kind}/{source.key}"


def sources_by_name(db: Db, repo: Repo) -> dict[str, Source]:
    sources = select(Source).where(Source.repo_id == repo.id, IS_THREAD, Source.pr.is_not(None))
    return {thread_name(source): source for source in db.scalars(sources)}


def adopt(db: Db, ledger: Ledger, lessons: dict[str, Lesson], sources: dict[str, Source]) -> set[str]:
    """`lessons` are those of the written rules. Returns the threads that the ledger spoke of."""
    homes: dict[str, Lesson | None] = dict.fromkeys(ledger.read)
    for key, account in ledger.rules.items():
        if key in lessons and not lessons[key].replaced_by:
            homes |= {name: lessons[key] for name in account.threads if homes.get(name) is None}
    unread, changed = set(ledger.unread), set[int | None]()
    for name, lesson in homes.items():
        if (source := sources.get(name)) is None or source.reading or source.pinned:
            continue
        changed |= {source.lesson_id, lesson.id if lesson else None}
        source.lesson_id = lesson.id if lesson else None
        if name in unread:
            source.pinned = True
        else:
            _take_as_read(db, source, teaches=lesson is not None)
    refresh(db, changed)
    for lesson in lessons.values():
        if lesson.id in changed and (drafting := db.get(Drafting, lesson.id)):
            drafting.seen = lesson.seen  # these threads are no news to the writer of its pattern either
    return homes.keys() & sources.keys()


def refresh(db: Db, lesson_ids: Iterable[int | None]) -> None:
    for lesson_id in sorted(filter(None, lesson_ids)):
        refresh_lesson(db, db.get_one(Lesson, lesson_id))


def _take_as_read(db: Db, source: Source, teaches: bool) -> None:
    if conversation := read_conversation(db, ThreadKey(source.repo_id, source.kind, int(source.key))):
        source.reading = as_json(Reading(digest=source.digest, basis=basis_of(conversation, None)))
    source.unread, source.chosen = False, "keep" if teaches else "skip"
    if teaches:
        source.vouched, source.withdrawn = True, False
    else:
        store_point(db, source, None)
    weigh_source(db, source)
