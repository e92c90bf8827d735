"""Keep each proof's standing true as time passes."""

from okl.proofs.recording import EXPIRE, restate
from okl.proofs.tables import StoredProof
from okl.repos.registry import lock_repo
from okl.service import Service
from okl.work.registry import job


@job(EXPIRE)
def expire(service: Service, key: str) -> None:
    repo_id, lesson_id = map(int, key.split())
    with service.write() as db:
        if stored := db.get(StoredProof, (repo_id, lesson_id)):
            lock_repo(db, repo_id)
            db.refresh(stored)
            restate(db, stored)
