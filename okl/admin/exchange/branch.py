"""Follow imported files on a connected repository's default branch. Only a change there counts."""

import logging

from okl.admin.exchange.asking import have_read
from okl.admin.exchange.matching import Rulebook
from okl.admin.exchange.memory import keep_memory, memories
from okl.admin.exchange.reading import read_file
from okl.admin.exchange.updating import Update
from okl.base.errors import Invalid, TooLarge
from okl.engine.exchange.locations import included_files
from okl.engine.exchange.titles import digest
from okl.engine.exchange.values import Choices, File, ParsedFile
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.repo_jobs import RepoContext, repo_job

LOOK, NOTE = "exchange.look_at_branch", "exchange.note_branch"

log = logging.getLogger(__name__)


def follow_new_code(db: Db, event: CodeLanded) -> None:
    _soon(db, event.repo, LOOK)


def note_branch_soon(db: Db, repo: Repo) -> None:
    _soon(db, repo, NOTE)


def _soon(db: Db, repo: Repo, job: str) -> None:
    if repo.connected and memories(db, repo.id):
        enqueue(db, job, repo.id)


@repo_job(NOTE)
def note_branch(context: RepoContext, _: str) -> None:
    """An import may be ahead of the branch, whose older file must not undo it."""
    with context.service.read() as db:
        names = [name for name, each in memories(db, context.repo.id).items() if each.on_branch is None]
    for name in names:
        revision = _revision(_fetched(context, name))
        with context.write() as (db, repo):
            memory = memories(db, repo.id)[name]
            memory.on_branch = revision
            keep_memory(db, repo, name, memory)


@repo_job(LOOK, lane="model")
def look_at_branch(context: RepoContext, _: str) -> None:
    with context.service.read() as db:
        known = memories(db, context.repo.id)
    changed, revisions = {}, {}
    for name, memory in known.items():
        file = _fetched(context, name)
        if (revision := _revision(file)) != (memory.on_branch or "") and (found := _parsed(context, file)):
            changed[name], revisions[name] = found, revision
    if not changed:
        return
    read = have_read(context.service, context.repo.id, changed, Choices())
    with context.write() as (db, repo):
        rulebook, known = Rulebook(db, repo.id), memories(db, repo.id)
        for name, found in changed.items():
            known[name].on_branch = revisions[name]
            Update(db, repo.id, repo, name, rulebook, read.readings, {}).file(name, found, known[name])


def _fetched(context: RepoContext, name: str) -> File | None:
    text = context.client.file(name)
    return None if text is None else File(name, text, included_files(name, text, context.client.file))


def _revision(file: File | None) -> str:
    return digest(file.content, file.included) if file else ""


def _parsed(context: RepoContext, file: File | None) -> ParsedFile | None:
    """A file that cannot be read changes nothing, and a deleted one has no rules."""
    try:
        if file and "\ufffd" in file.content:
            raise Invalid(f"{file.name} is not in UTF-8.")
        found = read_file(file, context.repo.name) if file else ParsedFile([])
    except (Invalid, TooLarge) as error:
        log.warning("%s: %s", context.repo.name, error)
        return None
    return found if isinstance(found, ParsedFile) else None
