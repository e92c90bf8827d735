"""Run a check in this checkout, and tell the server how it went."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from okl.base.errors import Forbidden, Invalid
from okl.base.text.sanitise import clean_code
from okl.engine.proofs.checks import ProofCheck
from okl.engine.proofs.standing import content_digest, governed
from okl.engine.proofs.values import KEPT_OUTPUT, Outcome, Scope
from okl.local.client.http import Client
from okl.local.gate.own_runs import is_vouched_for, keep_run
from okl.local.gate.rules import load_rules
from okl.local.versions import StagingArea, WorkingTree

_PIECE = 1 << 20


class Result(NamedTuple):
    failure: str | None
    output: str
    files: int
    whole_repository: bool
    recorded: bool  # on the server


def proof_route(lesson_id: str) -> str:
    return f"/proofs/{quote(lesson_id, safe='')}"


def prove(
    client: Client,
    root: Path,
    lesson_id: str,
    check: ProofCheck,
    timeout: float,
    starting: Callable[[], None],
) -> Result:
    """The server only says which files are governed, and refuses early those who may not verify.

    They may still run the check that a maintainer saved, which then counts in this clone.
    """
    repo, route = client.config.repo, proof_route(lesson_id)
    try:
        scope = msgspec.convert(client.get(f"{route}/scope", repo=repo), Scope)
        paths, recorded = check.paths or scope.paths, True
    except Forbidden:
        proof = next((each for each in load_rules(client.config).proofs if each.lesson_id == lesson_id), None)
        if not (proof and is_vouched_for(proof, check.digest)):
            raise
        paths, recorded = proof.paths, False
    before = WorkingTree(root).blobs()
    files = governed(paths, before)
    if not files:
        raise Invalid(f"No file here matches {', '.join(paths) or 'anything'}. Name the files with --path.")
    starting()
    failure, output = _run(check, root, timeout)
    after = WorkingTree(root).blobs()
    if not failure and (rewritten := [file for file in files if before[file] != after.get(file)]):
        raise Invalid(f"{rewritten[0]} changed while the check ran, so it proves nothing. Run it again.")
    tracked = {path: before[path] for path in StagingArea(root).blobs() if path in before}
    outcome = Outcome(
        passed=failure is None,
        contents=tuple(dict.fromkeys(content_digest(paths, blobs) for blobs in (before, tracked))),
        command_digest=check.digest,
        command=check.run,
        output=clean_code(f"{output}\n{failure or ''}").strip()[-KEPT_OUTPUT:],
        paths=check.paths,
        days=check.days,
    )
    if recorded:
        client.post(f"{route}/runs", msgspec.to_builtins(outcome), repo=repo)
    else:
        keep_run(root, lesson_id, outcome)
    return Result(failure, output, len(files), not paths, recorded)


def _run(check: ProofCheck, root: Path, timeout: float) -> tuple[str | None, str]:
    """Why it failed, if it did, and the end of its output."""
    # A branch's check is that branch's code, which has no business with the token that can vouch for it.
    environment = {
        name: value for name, value in os.environ.items() if name not in ("OKL_TOKEN", "OKL_ADMIN_TOKEN")
    }
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(
            check.run,
            shell=True,
            cwd=root,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            failure = f"It exited with code {process.returncode}." if process.wait(timeout) else None
        except subprocess.TimeoutExpired:
            failure = f"It was stopped after {timeout:g} seconds."
        finally:
            _stop(process)
        log.seek(0)
        if (
            not failure
            and check.expect
            and not _holds(iter(lambda: log.read(_PIECE), b""), check.expect.encode())
        ):
            failure = f"Its output lacks {check.expect!r}."
        log.seek(max(log.seek(0, os.SEEK_END) - 2 * KEPT_OUTPUT, 0))
        return failure, log.read().decode(errors="replace")


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()


def _holds(pieces: Iterable[bytes], text: bytes) -> bool:
    window = b""
    for piece in pieces:
        window = window[-len(text) :] + piece
        if text in window:
            return True
    return False
