"""Take the default branch's rulebook as a maintainer's word. The caller has checked the role, and holds the lock."""

from sqlalchemy import select

from okl.admin.numbering import skip_lesson_ids
from okl.admin.rulebook.entries import entry_of
from okl.admin.rulebook.matching import holders, match, number_in
from okl.admin.rulebook.memory import Memory, remembering
from okl.admin.rulebook.threads import adopt, refresh, sources_by_name
from okl.base.errors import Invalid
from okl.base.json import as_json
from okl.engine.lessons.values import LIVE
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.engine.rulebook.reading import read_ledger, read_rulebook
from okl.engine.rulebook.values import Files, Ledger, Rulebook
from okl.platform.store.session import Db
from okl.records.detectors.tables import Drafting, StoredDetector
from okl.records.followed.entries import Entry, digests
from okl.records.followed.following import follow
from okl.records.followed.planning import known_entries
from okl.records.followed.tables import FollowedEntry
from okl.records.lessons.curation import record_action
from okl.records.lessons.sources import new_lesson
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import repo_named
from okl.records.repos.tables import Repo

ACTOR = "The rulebook"


def follow_rulebook(db: Db, repo: Repo, files: Files) -> tuple[Rulebook, Ledger]:
    """Repeating it changes nothing, except for threads that have arrived since."""
    book, ledger = read_rulebook(files.rulebook), read_ledger(files.ledger)
    if repo_named(db, book.repo) is not repo:
        raise Invalid(
            f"{RULEBOOK_FILE} is the rulebook of {book.repo}, not of {repo.name}. "
            "If the repository was renamed or forked, change its `repo`."
        )
    with remembering(db, repo) as memory:
        if files.at < memory.at:  # from a clone that is behind
            return book, ledger
        memory.at, sources = min(files.at, db.now), sources_by_name(db, repo)
        lessons = _follow_rules(db, repo, book, ledger, memory, sources)
        skip_lesson_ids(db, ledger.last_id)
        new = {name: source for name, source in sources.items() if name not in memory.threads}
        memory.threads |= adopt(db, ledger, lessons, new)
        memory.dropped -= book.rules.keys()
        for key in sorted(ledger.rules.keys() - book.rules.keys() - memory.dropped):
            threads = [sources[name] for name in ledger.rules[key].threads if name in sources]
            known = memory.lessons.get(key) or next(iter(holders(ledger.rules[key].threads, sources)), None)
            if lesson := _drop(db, key in memory.lessons, known, threads, {e.id for e in lessons.values()}):
                memory.lessons[key] = lesson.id
                memory.dropped.add(key)
    return book, ledger


def _follow_rules(
    db: Db, repo: Repo, book: Rulebook, ledger: Ledger, memory: Memory, sources: dict[str, Source]
) -> dict[str, Lesson]:
    matched, rows = match(db, repo, book, ledger, memory, sources), known_entries(db, repo.id, RULEBOOK_FILE)
    taken, entries = set(db.scalars(select(Lesson.id).filter_by(repo_id=repo.id))), []
    for key, rule in book.rules.items():
        wanted = None if number_in(key) in taken else number_in(key)
        entries.append(entry := entry_of(key, rule, ledger.rules.get(key), matched.get(key, wanted)))
        if key in matched:
            _discount_own_changes(db, db.get_one(Lesson, matched[key]), entry, rows.get(key), memory)
    for key in rows.keys() - book.rules.keys():
        # One that okl itself set aside left with an export, and new evidence may still bring it back.
        rows[key].gone |= db.get_one(Lesson, rows[key].lesson_id).state not in LIVE
    db.flush()
    changes = follow(db, repo, RULEBOOK_FILE, entries, ACTOR)
    lessons = {change.key: db.get_one(Lesson, change.lesson_id) for change in changes if change.entry}
    memory.lessons |= {key: lesson.id for key, lesson in lessons.items()}
    unread = set(ledger.unread)
    for key in lessons.keys() & ledger.rules.keys():
        lesson, account = lessons[key], ledger.rules[key]
        if account.detector and not book.rules[key].detector and db.get(StoredDetector, lesson.id) is None:
            db.add(StoredDetector(lesson_id=lesson.id, repo_id=repo.id, origin="person", counted_from=db.now))
        if key not in matched and unread.isdisjoint(account.threads):
            # The reader has been asked for its pattern. If it has none, that was the answer.
            db.add(Drafting(lesson_id=lesson.id, seen=0, rounds=0, refused={}))
    return lessons


def _discount_own_changes(
    db: Db, lesson: Lesson, entry: Entry, row: FollowedEntry | None, memory: Memory
) -> None:
    """What this store exported comes back when it merges. That is no edit, and must not freeze the lesson."""
    now, exported = digests(entry.values), memory.exported.get(entry.key, {})
    stands = digests(as_json(lesson.draft) | {"state": lesson.state})
    if row is None:
        place = {"repo_id": lesson.repo_id, "file": RULEBOOK_FILE, "key": entry.key}
        db.add(row := FollowedEntry(**place, lesson_id=lesson.id, said={}, confirms=False, gone=False))
        # A rule that is seen for the first time takes back nothing that was decided here.
        stands |= {"state": now["state"]} if lesson.state not in LIVE else {}
        stands |= {} if entry.detector or exported else {"detector": now["detector"]}
    said = dict(row.said)
    for field, digest in now.items():
        if digest != said.get(field):
            pending = exported.pop(field, [])
            if digest in pending:
                exported[field] = pending[pending.index(digest) + 1 :]
            if digest in (*pending, stands.get(field)):
                said[field] = digest
    row.said = said


def _drop(
    db: Db, is_known: bool, lesson_id: int | None, threads: list[Source], written: set[int]
) -> Lesson | None:
    """The ledger has no words of a dropped rule. Its threads have, and so later repeats find it."""
    lesson = db.get(Lesson, lesson_id) if lesson_id and lesson_id not in written else None
    if not (lesson and (is_known or any(each.reading for each in threads))):
        if not (free := [each for each in threads if each.lesson_id not in written]):
            return None
        lesson, left = new_lesson(db, free[0].repo_id, free[0].kind), {each.lesson_id for each in free}
        for source in free:
            source.lesson_id, source.pinned = lesson.id, True
        refresh(db, left)
    if lesson.state not in ("disabled", "retired"):
        record_action(db, lesson, "retire", ACTOR, value="obsolete", note=f"{RULEBOOK_FILE} no longer has it")
    return lesson
