"""What a file would change. Only what differs from its last version counts, so later edits in okl stay."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from okl.base.json import as_json
from okl.platform.store.session import Db, chunks
from okl.records.detectors.changes import find_detector
from okl.records.followed.entries import FIELDS, Entry, EntryChange, digests
from okl.records.followed.tables import FollowedEntry
from okl.records.lessons.tables import Lesson


def known_entries(db: Db, repo_id: int, name: str) -> dict[str, FollowedEntry]:
    rows = db.scalars(select(FollowedEntry).filter_by(repo_id=repo_id, file=name).order_by("lesson_id"))
    return {row.key: row for row in rows}


def plan(db: Db, repo_id: int, name: str, entries: Sequence[Entry]) -> list[EntryChange]:
    """One change for each entry, in order, then one for each entry that has left."""
    known = known_entries(db, repo_id, name)
    by_lesson = {row.lesson_id: row for row in known.values() if not row.confirms}
    named = [entry.lesson_id for entry in entries if entry.lesson_id]
    own = select(Lesson).where(Lesson.repo_id == repo_id)
    lessons = {each.id: each for some in chunks(named) for each in db.scalars(own.where(Lesson.id.in_(some)))}
    changes = []
    for entry in entries:
        row, lesson = known.get(entry.key), lessons.get(entry.lesson_id or 0)
        if lesson and (row is None or row.lesson_id != lesson.id):
            row = by_lesson.get(lesson.id)
        changes.append(_change(db, entry, row, lesson))
    kept = {change.lesson_id for change in changes}
    left = [row for row in known.values() if not row.gone and row.lesson_id not in kept]
    others = select(FollowedEntry.lesson_id).where(
        FollowedEntry.repo_id == repo_id, FollowedEntry.file != name, ~FollowedEntry.gone
    )
    # A lesson that files made retires with the last entry that holds it up.
    elsewhere = set(db.scalars(others)) if left else set()
    made = set(db.scalars(own.with_only_columns(Lesson.id).filter_by(origin="import"))) if left else set()
    for row in {row.lesson_id: row for row in left}.values():
        stays = row.lesson_id in elsewhere or (row.confirms and row.lesson_id not in made)
        changes.append(
            EntryChange(key=row.key, kind="released" if stays else "retired", lesson_id=row.lesson_id)
        )
    return changes


def _change(db: Db, entry: Entry, row: FollowedEntry | None, lesson: Lesson | None) -> EntryChange:
    lesson_id = row.lesson_id if row else lesson.id if lesson else None
    if lesson_id is None:
        return EntryChange(key=entry.key, kind="new", lesson_id=None, entry=entry)
    if entry.confirms:
        is_known = row is not None and not row.gone
        return EntryChange(
            key=entry.key, kind="same" if is_known else "confirmed", lesson_id=lesson_id, entry=entry
        )
    before = row.said if row else digests(_as_it_stands(db, db.get_one(Lesson, lesson_id), entry))
    now = digests(entry.values)
    returned = ("state",) if row and row.gone else ()
    fields = tuple(name for name in FIELDS if now[name] != before.get(name) or name in returned)
    return EntryChange(
        key=entry.key, kind="edited" if fields else "same", lesson_id=lesson_id, entry=entry, fields=fields
    )


def _as_it_stands(db: Db, lesson: Lesson, entry: Entry) -> dict[str, Any]:
    """With no earlier version of the entry, having no detector does not mean that one was taken out."""
    stored, given = find_detector(db, lesson), entry.detector
    is_same = not given or (stored and stored.spec and stored.spec["pattern"] == given.pattern)
    return {**as_json(lesson.draft), "state": lesson.state, "detector": as_json(given) if is_same else None}
