"""Run the gate on a change that lives on GitHub."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import Invalid, TooLarge
from okl.base.times import moment
from okl.enforce.checks.changes import MOST_WHOLE_FILES, GitHubChange, backport_sources, whole_files
from okl.enforce.detectors.findings import EVERYTHING
from okl.enforce.proofs.github import TreeOnGitHub
from okl.engine.detectors.levels import LEVELS
from okl.engine.gate.backports import less_accepted
from okl.engine.gate.engine import Engine, check_edit, in_scope
from okl.engine.gate.generated import ATTRIBUTES_FILE
from okl.engine.gate.renames import following, renamed_in
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.values import Detector, Level, Report, Unchecked, joined, report_of
from okl.engine.proofs.standing import check_proofs
from okl.engine.rules import Rules
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.repo_jobs import RepoContext


def judge_change(context: RepoContext, change: GitHubChange, rules: Rules, accepted: str | None) -> Report:
    """`accepted` is the branch whose code is no new mistake where it is backported."""
    client, now = context.client, moment(context.service.clock())
    try:
        found = _by_detectors(client, change, rules.detectors, accepted)
    except Invalid as error:
        found = _gap(f"On {change.base}, {error}", _strictest(rules.detectors))
    try:
        drifted = check_proofs(rules.proofs, change.files, TreeOnGitHub(client, change.head_sha), now)
    except (Invalid, TooLarge) as error:
        drifted = _gap(str(error), "block")
    # A proof is matched against the changed files, so it cannot vouch for those that are not listed.
    unlisted = [] if change.complete or not rules.proofs else [_gap(_unlisted(change), "block")]
    return joined([found, drifted, *unlisted])


def with_dismissals(report: Report, reasons: Mapping[str, str]) -> Report:
    """A dismissed finding is shown as waived."""
    standing = [replace(found, reason=reasons.get(found.fingerprint)) for found in report.findings]
    return report_of([*standing, *report.shadowed, *report.waived], list(report.unchecked))


def _by_detectors(
    client: RepoClient, change: GitHubChange, detectors: Sequence[Detector], accepted: str | None
) -> Report:
    # From the base branch, so that a pull request cannot loosen its own gate.
    settings = gate_settings(client.file(SETTINGS_FILE, change.base))
    files = settings.watched(change.files)
    moved_to = renamed_in(change.files, cache(TreeOnGitHub(client, change.head_sha).blobs))
    with suppress(TooLarge):  # for GitHub to list, so the scopes stay as they are
        detectors = [following(detector, moved_to) for detector in detectors]
    # With files missing from the list, a companion may be among them.
    engine = Engine(each for each in detectors if change.complete or each.kind != "companion")
    contents = whole_files(client, replace(change, files=files), engine)
    every_path = [file.path for file in change.files]  # a companion counts in an excluded folder too
    report = engine.check(files, contents, every_path.copy, lambda: client.file(ATTRIBUTES_FILE, change.base))
    if report.findings and accepted and accepted != change.base:
        since = partial(_judged_since, client, change.head_sha, detectors)
        report = less_accepted(report, backport_sources(client, change, accepted), since)
    return joined([report, report_of([], list(_gaps(change, files, detectors)))])


def _judged_since(
    client: RepoClient, head: str, detectors: Sequence[Detector], source: str, paths: set[str]
) -> Report:
    texts = {path: client.file(path, head) for path in paths if len(paths) <= MOST_WHOLE_FILES}
    if not texts or None in texts.values():
        return _gap("Its files cannot be compared.", "warn")
    return joined(
        [
            check_edit(detectors, path, client.file(path, source) or "", text or "")
            for path, text in texts.items()
        ]
    )


def _gaps(
    change: GitHubChange, files: Sequence[FileDiff], detectors: Sequence[Detector]
) -> Iterator[Unchecked]:
    reading = [detector for detector in detectors if detector.kind != "companion"]
    for path in sorted({file.path for file in files}.intersection(change.withheld)):
        level = _strictest(list(in_scope(reading, path)))
        yield Unchecked(path=path, level=level, reason="Its diff is too large for GitHub to show.")
    if not change.complete:
        yield Unchecked(path=EVERYTHING, level=_strictest(detectors), reason=_unlisted(change))


def _unlisted(change: GitHubChange) -> str:
    listed = f"only the first {len(change.files):,}" if change.files else "none of the"
    return f"GitHub lists {listed} changed files, so okl could not check the whole change."


def _gap(reason: str, level: Level) -> Report:
    return report_of([], [Unchecked(path=EVERYTHING, reason=reason, level=level)])


def _strictest(detectors: Sequence[Detector]) -> Level:
    return max((detector.level for detector in detectors), key=LEVELS.index, default="shadow")
