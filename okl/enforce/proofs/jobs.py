"""Keep each proof's standing true as time passes and the default branch moves."""

from contextlib import suppress

from sqlalchemy import func, select, update

from okl.base.errors import NotFound, TooLarge
from okl.enforce.proofs.github import TreeOnGitHub
from okl.enforce.proofs.recording import EXPIRE, observe, restate
from okl.engine.proofs.standing import content_digest
from okl.platform.jobs.queue import enqueue
from okl.platform.jobs.registry import job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.records.proofs.queries import current_proofs
from okl.records.proofs.tables import ProofRun, StoredProof
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.repos.trust import GHOST
from okl.records.reviews.new_code import CodeLanded
from okl.remote.github.connection import client_for

_OBSERVE = "proofs.observe"


def follow_new_code(db: Db, event: CodeLanded) -> None:
    if event.repo.connected and event.on_default_branch:
        any_proof = select(StoredProof.lesson_id).where(StoredProof.repo_id == event.repo.id).limit(1)
        if db.scalar(any_proof):
            enqueue(db, _OBSERVE, event.repo.id)


def erased(db: Db, event: PersonErased) -> None:
    theirs = ProofRun.repo_id == event.repo.id, func.lower(ProofRun.actor) == event.login.lower()
    db.execute(update(ProofRun).where(*theirs).values(actor=GHOST))


@job(_OBSERVE, "github")
def observe_default_branch(service: Service, key: str) -> None:
    with service.read() as db:
        if (repo := db.get(Repo, int(key))) is None:
            return
        proofs = current_proofs(db, repo)
    if client := client_for(service, repo):
        with suppress(NotFound, TooLarge):  # `okl drift` can still report it
            blobs = TreeOnGitHub(client, repo.default_branch).blobs()
            contents = {proof.lesson_id: content_digest(proof.paths, blobs) for proof in proofs}
            with service.write() as db:
                observe(db, lock_repo(db, repo.id), contents)


@job(EXPIRE)
def expire(service: Service, key: str) -> None:
    repo_id, lesson_id = map(int, key.split())
    with service.write() as db:
        if stored := db.get(StoredProof, (repo_id, lesson_id)):
            lock_repo(db, repo_id)
            db.refresh(stored)
            restate(db, stored)
