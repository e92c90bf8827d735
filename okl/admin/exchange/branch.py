"""Follow imported files on a connected repository's default branch. Only a change there counts."""

from okl.admin.exchange.asking import have_read
from okl.admin.exchange.matching import Rulebook
from okl.admin.exchange.memory import keep_memory, memories
from okl.admin.exchange.reading import read_file
from okl.admin.exchange.updating import Update
from okl.base.errors import Invalid, TooLarge
from okl.base.text.sanitise import clean_code
from okl.engine.exchange.decoding import text_of
from okl.engine.exchange.locations import included_files
from okl.engine.exchange.titles import digest
from okl.engine.exchange.values import Choices, File, ParsedFile
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.repos.tables import Repo
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.repo_jobs import RepoContext, repo_job

LOOK, NOTE = "exchange.look_at_branch", "exchange.note_branch"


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
        try:
            revision = _revision(_fetched(context, name))
        except (Invalid, TooLarge):
            continue  # the next look names the problem
        with context.write() as (db, repo):
            memory = memories(db, repo.id)[name]
            memory.on_branch = revision
            keep_memory(db, repo, name, memory)


@repo_job(LOOK, lane="model")
def look_at_branch(context: RepoContext, _: str) -> None:
    with context.service.read() as db:
        known = memories(db, context.repo.id)
    changed, revisions, problems = {}, {}, dict.fromkeys(known, "")
    for name, memory in known.items():
        try:
            file = _fetched(context, name)
            if (revision := _revision(file)) != (memory.on_branch or ""):
                # A deleted file has no rules.
                found = read_file(file, context.repo.name) if file else ParsedFile([])
                if isinstance(found, ParsedFile):
                    changed[name], revisions[name] = found, revision
        except (Invalid, TooLarge) as error:
            problems[name] = clean_code(str(error))
    read = have_read(context.service, context.repo.id, changed, Choices())
    with context.write() as (db, repo):
        known = memories(db, repo.id)
        for name, problem in problems.items():
            known[name].problem = problem
            keep_memory(db, repo, name, known[name])
        if not changed:
            return
        rulebook = Rulebook(db, repo.id)
        for name, found in changed.items():
            known[name].on_branch = revisions[name]
            Update(db, repo.id, repo, name, rulebook, read.readings, {}).file(name, found, known[name])


def _fetched(context: RepoContext, name: str) -> File | None:
    def load(path: str) -> str | None:
        content = context.client.content(path)
        return None if content is None else text_of(path, content)

    text = load(name)
    return None if text is None else File(name, text, included_files(name, text, load))


def _revision(file: File | None) -> str:
    return digest(file.content, file.included) if file else ""
