"""Which proofs have drifted in this checkout."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from okl.base.errors import OklError
from okl.engine.proofs.standing import content_digest, drift_of
from okl.engine.proofs.values import Drift, Proof
from okl.local import git
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.gate.changes import default_branch
from okl.local.gate.own_runs import with_own_runs
from okl.local.gate.rules import stored_rules
from okl.local.proofs.checks import read_checks
from okl.local.versions import Commit, WorkingTree


def drift_in(root: Path, proofs: Sequence[Proof]) -> list[Drift]:
    if not proofs:
        return []
    blobs, checks, now = WorkingTree(root).blobs(), read_checks(root), datetime.now(UTC)
    return [drift for proof in with_own_runs(root, proofs) if (drift := drift_of(proof, blobs, checks, now))]


def drifted_here(config: Config, lesson_ids: Collection[str]) -> list[Drift]:
    """For marking a briefing with edits that the server has not heard of. Asks no server, and never fails."""
    with suppress(OklError):
        if config.root and (rules := stored_rules(config)):
            return drift_in(
                Path(config.root), [proof for proof in rules.proofs if proof.lesson_id in lesson_ids]
            )
    return []


def report_default_branch(client: Client, root: Path, proofs: Sequence[Proof]) -> None:
    """Only the default branch's commits speak for everyone's briefings. A reader's token may not."""
    branch = git.ask("symbolic-ref", "--short", "HEAD", cwd=root)
    if proofs and branch and (default_branch(root) or branch).split("/", 3)[-1] == branch:
        with suppress(OklError):
            blobs = Commit(root, "HEAD").blobs()
            contents = {proof.lesson_id: content_digest(proof.paths, blobs) for proof in proofs}
            client.post("/proofs", {"contents": contents}, repo=client.config.repo)
