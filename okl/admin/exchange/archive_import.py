"""Store the lessons of a checked archive."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import delete, func, insert, select

from okl.admin.exchange.archive import Archive, Archived, Row
from okl.admin.numbering import skip_lesson_ids
from okl.base.errors import Invalid
from okl.engine.lessons.ids import lesson_label, lesson_number
from okl.engine.lessons.values import LIVE
from okl.platform.store.base import Base
from okl.platform.store.session import Db, chunks
from okl.records.detectors.tables import StoredDetector
from okl.records.erasure import was_erased
from okl.records.lessons.tables import HistoryEntry, Lesson, Link, Signal, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.comments import recount_review_comments
from okl.records.reviews.tables import Comment, Pull


def identity(archived: Archived) -> str:
    return f"okl {archived.lesson['id']} {archived.lesson['created_at']!r}"


def transplanted(archive: Archive, actor: str, now: float) -> Archive:
    """For another repository, where the same pull request numbers mean other changes."""
    fresh: Row = {"origin": "import", "recorded_by": actor, "state": "", "live_at": None, "shared_with": None}
    fresh |= {"checked": "", "checked_file": "", "checked_line": 0, "checked_text": "", "moves": None}
    held = {"kind": "hold", "person": actor, "value": "candidate", "note": "", "at": now, "source_id": None}
    lessons = [
        Archived(
            each.lesson | fresh,
            links=each.links,
            signals=[held | {"key": f"held:{each.lesson['id']}"}] * (each.lesson["state"] == "candidate"),
            detector=each.detector and _without_evidence(each.detector),
        )
        for each in archive.lessons
        if each.lesson["state"] in LIVE
    ]
    return replace(archive, lessons=lessons, pulls=[])


def _without_evidence(detector: Row) -> Row:
    """What kept it silent stays behind too, so that has to be an order here."""
    return detector | {"pulls": []} | ({"ordered": "shadow"} if detector["level"] == "shadow" else {})


def require_nobody_erased(db: Db, lessons: list[Archived]) -> None:
    said = (row for each in lessons for row in (*each.sources, *each.comments))
    if erased := {
        row["author"] for row in said if was_erased(db, {"login": row["author"]}, row["created_at"])
    }:
        raise Invalid(
            f"The export holds the words of {min(erased)}, who has been erased here. Nothing was imported. "
            "Import it into an empty store, erase them there, and export that."
        )


def already_here(db: Db, repo: Repo, archive: Archive) -> dict[str, int]:
    """By identity: the very lessons that were exported, and those learned here from the same threads."""
    own = db.execute(select(Lesson.id, Lesson.created_at).where(Lesson.repo_id == repo.id)).all()
    found = {f"okl {number} {created_at!r}": number for number, created_at in own}
    # A copy that comes back has another id and perhaps other words, but the moment that it was made.
    copies = {
        each.lesson["created_at"]: each for each in archive.lessons if each.lesson["origin"] == "import"
    }
    here = Counter(created_at for _, created_at in own)
    there = Counter(each.lesson["created_at"] for each in archive.lessons)
    for number, created_at in own:
        if created_at in copies and here[created_at] == there[created_at] == 1:
            found.setdefault(identity(copies[created_at]), number)
    attached = select(Source.kind, Source.key, Source.lesson_id).where(Source.repo_id == repo.id)
    threads = {(kind, key): number for kind, key, number in db.execute(attached) if number}
    for archived in archive.lessons:
        for source in archived.sources:
            if learned := threads.get((source["kind"], source["key"])):
                found.setdefault(identity(archived), learned)
    return found


def store_archive(
    db: Db, repo: Repo, archive: Archive, known: dict[str, int], may_share: bool
) -> dict[str, int]:
    """Returns the new lessons' ids, by identity. They stay out of sight until a job has refreshed them."""
    new = [each for each in archive.lessons if identity(each) not in known]
    if not new:
        return {}
    ids = {each.lesson["id"]: known[identity(each)] for each in archive.lessons if identity(each) in known}
    ids |= _store_lessons(db, repo, new, may_share)
    sources = _store_sources(db, repo, new, ids)
    rows: dict[type[Base], list[Row]] = {Signal: [], HistoryEntry: [], Link: [], StoredDetector: []}
    for each in new:
        own = {"lesson_id": ids[each.lesson["id"]]}
        mover = _Mover(f"import:{ids[new[0].lesson['id']]}:", ids, sources)
        rows[Signal] += [
            mover.signal(signal) | {"repo_id": repo.id} | _about(signal, own, sources)
            for signal in each.signals
        ]
        rows[HistoryEntry] += [mover.change(change) | own for change in each.history]
        rows[Link] += [
            link | _pair(own["lesson_id"], ids[link["other_id"]])
            for link in each.links
            if link["other_id"] in ids
        ]
        rows[StoredDetector] += [each.detector | own | {"repo_id": repo.id}] if each.detector else []
    rows[Pull] = [pull | {"repo_id": repo.id} for pull in archive.pulls]
    rows[Comment] = [_without_id(row) | {"repo_id": repo.id} for each in new for row in each.comments]
    for table, some in rows.items():
        db.insert_missing(table, some)  # known pull requests and comments stay as GitHub gave them
    recount_review_comments(db, repo)
    return {identity(each): ids[each.lesson["id"]] for each in new}


def _store_lessons(db: Db, repo: Repo, new: list[Archived], may_share: bool) -> dict[int, int]:
    """Ids are kept where this store has not reached them, since waivers in the code name them."""
    old = [each.lesson["id"] for each in new]
    keep_ids = min(old) > (db.scalar(select(func.max(Lesson.id))) or 0)
    rows = []
    for each in new:
        shared = may_share and each.lesson["shared_with"] == repo.owner
        local = {
            "repo_id": repo.id,
            "void": True,
            "trusted": False,
            "lead_source_id": None,
            "replaced_by": None,
        }
        row = each.lesson | local | {"shared_with": repo.owner if shared else None}
        rows.append(row if keep_ids else _without_id(row))
    ids = dict(zip(old, _inserted(db, Lesson, rows), strict=True))
    if keep_ids:
        skip_lesson_ids(db, max(old))
    return ids


def _store_sources(db: Db, repo: Repo, new: list[Archived], ids: dict[int, int]) -> dict[int, int]:
    given = [
        source | {"repo_id": repo.id, "lesson_id": ids[each.lesson["id"]]}
        for each in new
        for source in each.sources
    ]
    keys = {(source["kind"], source["key"]) for source in given}
    loose = select(Source.id, Source.kind, Source.key).where(
        Source.repo_id == repo.id, Source.lesson_id.is_(None)
    )
    for some in chunks([number for number, kind, key in db.execute(loose) if (kind, key) in keys]):
        db.connection().execute(delete(Source).where(Source.id.in_(some)))
    stored = _inserted(db, Source, [_without_id(source) for source in given])
    return dict(zip((source["id"] for source in given), stored, strict=True))


def _inserted(db: Db, table: type[Lesson] | type[Source], rows: list[Row]) -> Sequence[int]:
    statement = insert(table).returning(table.id, sort_by_parameter_order=True)
    return db.connection().execute(statement, rows).scalars().all() if rows else []


class _Mover:
    """Rewrites the ids and keys inside a row for this store."""

    def __init__(self, prefix: str, lessons: dict[int, int], sources: dict[int, int]) -> None:
        self._prefix, self._lessons, self._sources = prefix, lessons, sources

    def signal(self, signal: Row) -> Row:
        value = signal["value"]
        if successor := signal["kind"] == "retire" and value.partition(" by ")[2]:
            label = self._label(successor)
            value = f"replaced by {label}" if label else "obsolete"
        return _without_id(signal) | {"key": self._prefix + signal["key"], "value": value}

    def change(self, change: Row) -> Row:
        moved = _without_id(change) | {
            "signal_key": change["signal_key"] and self._prefix + change["signal_key"]
        }
        if change["action"] == "sources":
            origin = self._label(str(change["before"].get("lesson")))
            sources = [new for old, new in self._sources.items() if old in change["after"].get("sources", ())]
            moved |= {
                "before": {"lesson": origin},
                "after": {"sources": sources},
                "undone": change["undone"] or not origin,
            }
        return moved

    def _label(self, label: str) -> str | None:
        number = self._lessons.get(lesson_number(label)) if re.fullmatch(r"L-[0-9]{1,15}", label) else None
        return lesson_label(number) if number else None


def _about(signal: Row, own: Row, sources: dict[int, int]) -> Row:
    source = sources.get(signal["source_id"])
    return {"source_id": source, "lesson_id": None if source else own["lesson_id"]}


def _pair(one: int, other: int) -> Row:
    return {"lesson_id": max(one, other), "other_id": min(one, other)}


def _without_id(row: Row) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name != "id"}
