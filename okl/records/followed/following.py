"""Bring lessons in line with a file, as a maintainer's word. The caller has checked the role, and holds the lock."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, insert

from okl.base.json import as_json
from okl.engine.lessons.policy import ActionKind
from okl.platform.store.session import Db, chunks
from okl.records.detectors.changes import attach, enforce, find_detector, remove
from okl.records.followed.adding import add_lessons, cause_of
from okl.records.followed.entries import Entry, EntryChange, EntryState, digests
from okl.records.followed.planning import known_entries, plan
from okl.records.followed.tables import FollowedEntry, FollowedFile
from okl.records.lessons.curation import set_wording
from okl.records.lessons.history import Cause
from okl.records.lessons.signals import remove_signals, set_signal
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo

_ACTIONS: dict[EntryState, tuple[ActionKind, str]] = {
    "active": ("approve", ""),
    "candidate": ("hold", "candidate"),
    "disabled": ("disable", ""),
    "retired": ("retire", "obsolete"),
}


def follow(
    db: Db, repo: Repo, name: str, entries: Sequence[Entry], actor: str, spared: Collection[int] = ()
) -> list[EntryChange]:
    """Add the new entries, update the edited ones, and retire those that left, but for the `spared` lessons."""
    changes = plan(db, repo.id, name, entries)
    new = [(change, change.entry) for change in changes if change.kind == "new" and change.entry]
    ids = add_lessons(db, repo, name, [entry for _, entry in new], actor)
    for (change, entry), number in zip(new, ids, strict=True):
        change.lesson_id = number
        change.fields = ("state",) * (entry.state != "active") + ("detector",) * bool(entry.detector)
    for change in changes:
        if change.entry is None and change.lesson_id in spared:
            continue
        if change.fields or change.kind not in ("new", "same"):
            _make(db, db.get_one(Lesson, change.lesson_id), change, name, actor)
    said = [(change.entry, change.lesson_id) for change in changes if change.entry and change.lesson_id]
    _remember(db, repo, name, said)
    return changes


def followed_file(db: Db, repo: Repo, name: str) -> FollowedFile:
    if (file := db.get(FollowedFile, (repo.id, name))) is None:
        db.add(file := FollowedFile(repo_id=repo.id, name=name, memory={}))
        db.flush()
    return file


def _make(db: Db, lesson: Lesson, change: EntryChange, name: str, actor: str) -> None:
    if (entry := change.entry) is None:
        if change.kind == "released":
            remove_signals(db, lesson.repo_id, [f"confirmed:{lesson.id}:{name}"])
        elif lesson.state != "retired":
            _set_state(db, lesson, "retired", actor, f"{name} no longer has it")
    elif change.kind == "confirmed":
        if lesson.origin == "import":  # it may have left one file for another
            remove_signals(db, lesson.repo_id, [f"followed:{lesson.id}"] * (lesson.state == "retired"))
        if lesson.state == "candidate" and entry.state == "active":
            set_signal(db, lesson, f"confirmed:{lesson.id}:{name}", "approve", actor, note=f"{name} says so")
    else:
        if words := {field: each for field, each in as_json(entry.draft).items() if field in change.fields}:
            set_wording(db, lesson, words, Cause(cause_of(name, entry), actor))
        if "state" in change.fields and lesson.state != entry.state:
            _set_state(db, lesson, entry.state, actor, f"{name} says so")
        if "detector" in change.fields:
            _set_detector(db, lesson, entry, actor)


def _set_state(db: Db, lesson: Lesson, state: EntryState, actor: str, note: str) -> None:
    kind, value = _ACTIONS[state]
    set_signal(db, lesson, f"followed:{lesson.id}", kind, actor, at=db.now, value=value, note=note)


def _set_detector(db: Db, lesson: Lesson, entry: Entry, actor: str) -> None:
    stored, given = find_detector(db, lesson), entry.detector
    if given is None:
        if stored:
            remove(db, lesson, actor)
    elif stored and stored.spec and _is_same_pattern(stored.spec, as_json(given)):
        enforce(db, lesson, given.level, actor)  # the pattern keeps its backtest
    else:
        attach(db, lesson, given, actor)


def _is_same_pattern(spec: dict[str, object], given: dict[str, object]) -> bool:
    return all(
        (spec.get(field) or None) == (each or None) for field, each in given.items() if field != "level"
    )


def _remember(db: Db, repo: Repo, name: str, said: list[tuple[Entry, int]]) -> None:
    """An entry that left is kept, so that its lesson comes back if it does."""
    followed_file(db, repo, name)
    rows = {
        entry.key: {"lesson_id": number, "said": digests(entry.values), "confirms": entry.confirms}
        for entry, number in said
    }
    lessons, stale = {number for _, number in said}, []
    for key, old in known_entries(db, repo.id, name).items():
        if not old.gone and rows.get(key) == {field: getattr(old, field) for field in rows.get(key, ())}:
            del rows[key]
        elif key in rows or old.lesson_id in lessons:
            stale.append(key)
            db.expunge(old)
        else:
            old.gone = True
    its = delete(FollowedEntry).filter_by(repo_id=repo.id, file=name)
    for some in chunks(stale):
        db.connection().execute(its.where(FollowedEntry.key.in_(some)))
    if rows:
        place = {"repo_id": repo.id, "file": name}
        db.connection().execute(
            insert(FollowedEntry), [row | place | {"key": key} for key, row in rows.items()]
        )
