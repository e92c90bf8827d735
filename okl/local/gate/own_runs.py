"""Runs of saved checks by someone who may not record them. They count for this clone's pushes only."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from okl.base.home import write_private
from okl.engine.proofs.standing import with_outcome
from okl.engine.proofs.values import Outcome, Proof, Run
from okl.local import git


def keep_run(root: Path, lesson_id: str, outcome: Outcome) -> None:
    runs = _read(root)
    runs[lesson_id] = with_outcome(runs.get(lesson_id, ()), outcome, datetime.now(UTC))
    write_private(str(_file(root)), msgspec.json.encode(runs))


def with_own_runs(root: Path, proofs: Sequence[Proof]) -> list[Proof]:
    """Only runs of a command that a maintainer has vouched for, and none against a recorded failure."""
    own, merged = _read(root), []
    for proof in proofs:
        failed = {run.content for run in proof.runs if not run.passed}
        runs = own.get(proof.lesson_id, ())
        counted = [run for run in runs if is_vouched_for(proof, run.command) and run.content not in failed]
        merged.append(msgspec.structs.replace(proof, runs=(*proof.runs, *counted)))
    return merged


def is_vouched_for(proof: Proof, command_digest: str) -> bool:
    return any(run.passed and run.command == command_digest for run in proof.runs)


def _file(root: Path) -> Path:
    return git.common_folder(root) / "okl" / "runs.json"


def _read(root: Path) -> dict[str, list[Run]]:
    try:
        return msgspec.json.decode(_file(root).read_bytes(), type=dict[str, list[Run]])
    except (OSError, msgspec.DecodeError):
        return {}
