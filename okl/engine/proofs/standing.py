"""Whether a proof holds for some version of a repository. Pure."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Protocol

from okl.base.diff import FileDiff
from okl.base.errors import Invalid, TooLarge
from okl.base.scope import path_matcher
from okl.engine.gate.findings import fingerprint
from okl.engine.gate.values import Finding, Level, Report, Unchecked, report_of
from okl.engine.proofs.checks import CHECKS_FILE, ProofCheck, checks_in
from okl.engine.proofs.values import Drift, Outcome, Proof, Run, Standing

_CONTENTS_KEPT = 100
_NEEDS_FILES = "It has a proof, which a diff alone cannot show to hold. `okl gate` in a checkout can."
_REASONS: dict[Standing, str] = {
    "changed": "The files that it governs have changed since its check last passed.",
    "expired": "Its proof has expired.",
    "failed": "Its check failed on this content.",
    "other command": f"Its command in {CHECKS_FILE} is not the one that passed.",
}


class Files(Protocol):
    """One version of a repository."""

    def text(self, path: str) -> str | None: ...

    def blobs(self) -> dict[str, str]: ...


def governed(paths: tuple[str, ...], files: Iterable[str]) -> list[str]:
    """Saving a command must not undo its own proof, so okl's folder is never governed."""
    matches = path_matcher(paths)
    return [file for file in files if not file.startswith(".okl/") and matches(file)]


def content_digest(paths: tuple[str, ...], blobs: Mapping[str, str]) -> str:
    """`blobs` maps the repository's paths to git object ids, which are the same on every platform."""
    listing = "".join(f"{blobs[file]} {file}\0" for file in sorted(governed(paths, blobs)))
    return sha256(listing.encode(errors="surrogateescape")).hexdigest()


def with_outcome(runs: Sequence[Run], outcome: Outcome, now: datetime) -> list[Run]:
    """Newest first. A failure cancels every pass on that content; other branches' passes stand."""
    expires = now + timedelta(days=outcome.days)
    new = [
        Run(content=content, command=outcome.command_digest, passed=outcome.passed, expires=expires)
        for content in outcome.contents
    ]
    kept = [
        run
        for run in runs
        if run.content not in outcome.contents
        or (outcome.passed and run.passed and run.command != outcome.command_digest)
    ]
    return (new + kept)[:_CONTENTS_KEPT]


def standing_of(runs: Sequence[Run], content: str, check: ProofCheck | None, now: datetime) -> Standing:
    runs = [run for run in runs if run.content == content]
    if not runs:
        return "changed"
    passes = [run for run in runs if run.passed]
    if not passes:
        return "failed"
    same = [run for run in passes if check is None or run.command == check.digest]
    if not same:
        return "other command"
    return "holds" if any(now < run.expires for run in same) else "expired"


def drift_of(
    proof: Proof, blobs: Mapping[str, str], checks: Mapping[str, ProofCheck], now: datetime
) -> Drift | None:
    standing = standing_of(proof.runs, content_digest(proof.paths, blobs), checks.get(proof.lesson_id), now)
    if standing == "holds":
        return None
    return Drift(lesson_id=proof.lesson_id, title=proof.title, standing=standing, reason=_REASONS[standing])


def check_proofs(
    proofs: Iterable[Proof], files: Sequence[FileDiff], after: Files | None, now: datetime
) -> Report:
    """Block for each drifted proof whose files the change touches. `after` is read only if it touches one."""
    paths = [file.path for file in files]
    paths += [file.old_path for file in files if file.old_path and file.status == "renamed"]
    touched = [(proof, found[0]) for proof in proofs if (found := governed(proof.paths, paths))]
    if after is None or not touched:
        return _unchecked(touched, _NEEDS_FILES)
    try:
        blobs, checks = after.blobs(), checks_in(after.text(CHECKS_FILE))
    except (Invalid, TooLarge) as error:
        return _unchecked(touched, str(error), "block")
    findings = [
        _finding(proof, path, drift, proof.lesson_id in checks)
        for proof, path in touched
        if (drift := drift_of(proof, blobs, checks, now))
    ]
    return report_of(findings, [])


def _unchecked(touched: list[tuple[Proof, str]], reason: str, level: Level = "warn") -> Report:
    gaps = [Unchecked(path=path, reason=reason, level=level, lesson_id=p.lesson_id) for p, path in touched]
    return report_of([], gaps)


def _finding(proof: Proof, path: str, drift: Drift, has_command: bool) -> Finding:
    fix = f"Run `okl reverify {proof.lesson_id}` on this content, with no other edits to those files."
    if drift.standing == "other command":
        fix += " A new command takes a maintainer's token."
    # Until its check fails, nothing says that the change breaks the lesson.
    state = "Its check failed" if drift.standing == "failed" else "Its check needs running again"
    if not has_command:
        fix = f"This version's {CHECKS_FILE} has no command for it. Merge or commit the one that has.\n{fix}"
    return Finding(
        lesson_id=proof.lesson_id,
        path=path,
        line=1,
        end_line=1,
        level="block",
        kind="proof",
        title=f"{state}: {proof.title}",
        fix=fix,
        url=proof.url,
        code=drift.reason,
        fingerprint=fingerprint(proof.lesson_id, "proof"),
    )
