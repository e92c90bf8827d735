"""Import files, all or nothing. Every file is read and checked before anything is stored."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import select

from okl.admin.exchange.archive import Archive
from okl.admin.exchange.archive_import import (
    already_here,
    identity,
    require_nobody_erased,
    store_archive,
    transplanted,
)
from okl.admin.exchange.asking import have_read
from okl.admin.exchange.branch import note_branch_soon
from okl.admin.exchange.jobs import ADMIT
from okl.admin.exchange.matching import COMING, Rulebook
from okl.admin.exchange.memory import Memory, memories
from okl.admin.exchange.reading import read_file
from okl.admin.exchange.tables import Imported
from okl.admin.exchange.updating import Update
from okl.base.errors import Invalid
from okl.base.text.sanitise import clean_code
from okl.engine.exchange.locations import is_rule_file, usual_name
from okl.engine.exchange.titles import digest, gist
from okl.engine.exchange.values import Choices, File, ImportReport, LeftOut, ParsedFile, Previewed
from okl.engine.lessons.values import Draft
from okl.platform.jobs.queue import BULK, enqueue
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, find_repo, repo_to_fill
from okl.records.repos.registry import repo_named
from okl.records.repos.tables import Repo

_LONGEST_SHOWN = 500


def import_files(
    service: Service,
    principal: Principal,
    name: str,
    files: Sequence[File],
    apply: bool,
    choices: Choices | None = None,
) -> ImportReport:
    """Without `apply`, this is the preview."""
    choices, given = choices or Choices(), _by_name(files)
    with service.read() as db:
        repo = find_repo(db, principal, name, "maintainer")
        before = memories(db, repo.id) if repo and choices.whole_checkout else {}
    found = {path: read_file(file, repo.name if repo else name) for path, file in given.items()}
    parsed = {path: each for path, each in found.items() if isinstance(each, ParsedFile)}
    deleted = [
        path for path, each in before.items() if each.in_checkout and is_rule_file(path) and path not in given
    ]
    parsed |= {path: ParsedFile([]) for path in deleted}
    read = have_read(service, repo.id if repo else 0, parsed, choices)
    notes = [f"{path}: {clean_code(note)}" for path, each in parsed.items() for note in each.notes]
    rows: list[Previewed] = []
    with service.write() if apply else service.read() as db:
        if apply:
            repo = repo_to_fill(db, principal, name)
        repo_id = repo.id if repo else 0
        rulebook, known = Rulebook(db, repo_id), memories(db, repo_id)
        update = Update(
            db, repo_id, repo if apply else None, principal.name, rulebook, read.readings, choices.ticks
        )
        for path, each in parsed.items():
            memory = known.get(path, Memory())
            memory.in_checkout = path in given and given[path].in_checkout
            rows += update.file(path, each, memory)
        for path, archive in found.items():
            if isinstance(archive, Archive):
                is_foreign = not _is_from(db, repo, name, archive)
                notes += [
                    f"{path} is from another repository, so only its live lessons' words and detectors are taken."
                ] * is_foreign
                rows += _import_archive(update, repo, principal, path, archive, is_foreign)
        if apply and repo and parsed:
            note_branch_soon(db, repo)
    ticked = [replace(row, body=row.body[:_LONGEST_SHOWN]) for row in rows if row.ticked]
    return ImportReport(
        lessons=ticked,
        new=sum(row.new for row in ticked),
        known=sum(row.change in ("same", "confirmed") for row in ticked),
        changed=sum(row.change in ("edited", "confirmed", "retired") for row in ticked),
        notes=list(dict.fromkeys([*notes, *read.notes])),
        applied=apply,
        unticked=[replace(row, body=row.body[:_LONGEST_SHOWN]) for row in rows if not row.ticked],
        left_out=[
            LeftOut(clean_code(out.place), clean_code(out.text)[:_LONGEST_SHOWN], clean_code(out.why), path)
            for path, each in parsed.items()
            for out in each.left_out
        ],
        questions=read.questions,
        answers=read.answers,
    )


def _by_name(files: Sequence[File]) -> dict[str, File]:
    """A file may include any other that was sent with it."""
    named: dict[str, File] = {}
    for file in files:
        name = usual_name(clean_code(file.name))
        if name in named and named[name].content != file.content:
            raise Invalid(
                f"Two different files are named {name}. Import one of them, or give each its folder."
            )
        named[name] = replace(file, name=name)
    texts = {name: file.content for name, file in named.items()}
    return {name: replace(file, included=texts | file.included) for name, file in named.items()}


def _is_from(db: Db, repo: Repo | None, name: str, archive: Archive) -> bool:
    if archive.repo.lower() == name.lower():
        return True
    # By id, since a preview's `repo` comes from an earlier session.
    return repo is not None and (named := repo_named(db, archive.repo)) is not None and named.id == repo.id


def _import_archive(
    update: Update, repo: Repo | None, principal: Principal, file: str, archive: Archive, is_foreign: bool
) -> list[Previewed]:
    db, rows = update.db, []
    archive = transplanted(archive, principal.name, db.now) if is_foreign else archive
    known = already_here(db, repo, archive) if repo else {}
    known |= dict(
        db.execute(select(Imported.identity, Imported.lesson_id).filter_by(repo_id=update.repo_id)).all()
    )
    wanted = []
    for each in archive.lessons:
        draft, key = msgspec.convert(each.lesson, Draft), identity(each)
        if is_foreign and (twin := update.rulebook.twin([gist(draft.title)], draft)) and twin.id != COMING:
            known.setdefault(key, twin.id)
        row = Previewed(file=file, title=draft.title, body=draft.body, paths=list(draft.paths), change="same")
        if key not in known:
            row.change, row.new, row.key = "new", True, digest(file, key)
            row.ticked = update.ticks.get(row.key, True)
        row.language, row.why = draft.language, "" if row.ticked else "It was unticked."
        rows.append(row)
        wanted += [each] * row.ticked
    require_nobody_erased(db, [each for each in wanted if identity(each) not in known])
    if update.repo:
        stored = store_archive(
            db, update.repo, replace(archive, lessons=wanted), known, principal.has("admin")
        )
        for key, lesson_id in stored.items():
            db.add(Imported(repo_id=update.repo_id, identity=key, lesson_id=lesson_id, place=file))
            enqueue(db, ADMIT, lesson_id, priority=BULK)
    return rows
