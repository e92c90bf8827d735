"""Import files, all or nothing. Every file is read and checked before anything is stored."""

import hashlib
import re
from collections.abc import Sequence

from sqlalchemy import insert, select

from okl.admin.exchange.archive import Archive
from okl.admin.exchange.archive_import import already_here, identity, store_archive, transplanted
from okl.admin.exchange.jobs import ADMIT
from okl.admin.exchange.reading import read_file
from okl.admin.exchange.tables import Imported
from okl.base.json import as_json
from okl.base.text.sanitise import clean_code
from okl.engine.exchange.values import File, ImportReport, Incoming, ParsedFile, Previewed
from okl.engine.lessons.ids import lesson_label
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, find_repo, require_repo
from okl.records.lessons.links import suspect
from okl.records.lessons.tables import Lesson, Signal
from okl.records.repos.registry import ensure_repo, repo_named
from okl.records.repos.tables import Repo


def import_files(
    service: Service, principal: Principal, name: str, files: Sequence[File], apply: bool
) -> ImportReport:
    """Without `apply`, this is the preview."""
    with service.read() as db:
        repo = find_repo(db, principal, name, "maintainer")
    read = [(clean_code(file.name), read_file(file, repo.name if repo else name)) for file in files]
    lessons, notes = [], []
    with service.write() if apply else service.read() as db:
        if apply:
            repo = (
                ensure_repo(db, name)
                if principal.has("admin")
                else require_repo(db, principal, name, "maintainer")
            )
        imported = select(Imported.identity, Imported.lesson_id).where(Imported.repo_id == (repo and repo.id))
        known: dict[str, int] = dict(db.execute(imported).all())
        for file_name, found in read:
            if isinstance(found, ParsedFile):
                notes += [f"{file_name}: {clean_code(note)}" for note in found.notes]
            elif not _is_from(db, repo, name, found):
                notes.append(
                    f"{file_name} is from another repository, so only its live lessons' words and detectors are taken."
                )
                found = transplanted(found, principal.name)
            if isinstance(found, Archive) and repo:
                known = already_here(db, repo, found) | known
            before = dict(known)
            lessons += _preview(file_name, found, known)
            if apply and repo:
                known |= _store(db, repo, principal, file_name, found, before)
    new = sum(lesson.new for lesson in lessons)
    return ImportReport(lessons, new, len(lessons) - new, notes, apply)


def _is_from(db: Db, repo: Repo | None, name: str, archive: Archive) -> bool:
    return archive.repo.lower() == name.lower() or (repo is not None and repo_named(db, archive.repo) is repo)


def _preview(file: str, found: ParsedFile | Archive, known: dict[str, int]) -> list[Previewed]:
    """Adds the new ones to `known`, so that a rule which two files share counts once."""
    if isinstance(found, Archive):
        items = [(identity(each), each.lesson) for each in found.lessons]
    else:
        items = [(_identity(each), as_json(each.draft)) for each in found.lessons]
    previews = []
    for key, words in items:
        previews.append(
            Previewed(file, words["title"], words["body"][:500], words["paths"], key not in known)
        )
        known.setdefault(key, 0)
    return previews


def _store(
    db: Db, repo: Repo, principal: Principal, file: str, found: ParsedFile | Archive, known: dict[str, int]
) -> dict[str, int]:
    if isinstance(found, Archive):
        ids, places = store_archive(db, repo, found, known, principal.has("admin")), {}
    else:
        new = {key: each for each in found.lessons if (key := _identity(each)) not in known}
        ids = _store_incoming(db, repo, principal.name, new)
        places = {key: f"{file}, {clean_code(each.place)}" for key, each in new.items()}
    for key, lesson_id in ids.items():
        db.add(Imported(repo_id=repo.id, identity=key, lesson_id=lesson_id, place=places.get(key, file)))
        enqueue(db, ADMIT, lesson_id, priority=BULK)
    return ids


def _store_incoming(db: Db, repo: Repo, actor: str, new: dict[str, Incoming]) -> dict[str, int]:
    if not new:
        return {}
    shared = {"repo_id": repo.id, "origin": "import", "recorded_by": actor, "void": True}
    shared |= dict.fromkeys(("created_at", "updated_at", "active_at"), db.now)
    rows = [as_json(each.draft) | shared for each in new.values()]
    numbers = db.connection().execute(insert(Lesson).returning(Lesson.id, sort_by_parameter_order=True), rows)
    ids = dict(zip(new, numbers.scalars(), strict=True))
    by_ref = {each.ref: ids[key] for key, each in new.items() if each.ref}
    for key, each in new.items():
        for kind, other in each.links:
            if other in by_ref:
                suspect(db, ids[key], by_ref[other], "conflict" if kind == "conflict" else "related")
        if how := each.retirement:
            successor = by_ref.get(each.replaced_by or "")
            value = (
                f"replaced by {lesson_label(successor)}" if successor else how.replace("replaced", "obsolete")
            )
            word = {
                "kind": "retire",
                "person": actor,
                "value": value,
                "note": "its seed pack says so",
                "at": db.now,
            }
            db.add(Signal(repo_id=repo.id, key=f"import:{ids[key]}", lesson_id=ids[key], **word))
    return ids


def _identity(incoming: Incoming) -> str:
    """Spacing, letter case and the file that it stands in make no difference."""
    draft = incoming.draft
    words = re.sub(r"\s+", " ", f"{draft.title} {draft.body}").strip().casefold()
    return hashlib.sha256(repr((words, sorted(draft.paths), draft.language)).encode()).hexdigest()[:32]
