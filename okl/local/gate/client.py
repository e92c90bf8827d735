"""Judge changes in a checkout. The files are read and parsed here, not on the server."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import Invalid, NotFound
from okl.engine.gate.advice import advice_query
from okl.engine.gate.engine import Engine
from okl.engine.gate.settings import SETTINGS_FILE, GateSettings, gate_settings
from okl.engine.gate.values import Finding, Report, joined, report_of
from okl.engine.rules import Rules
from okl.local import git
from okl.local.client.config import Config
from okl.local.gate.accepted import picked_commits
from okl.local.gate.advice import ask_for_advice
from okl.local.gate.changes import CheckoutChange, changed_since, default_branch, working_tree
from okl.local.gate.committed import check_own_version
from okl.local.gate.rules import load_rules
from okl.local.gate.scopes import rescoped
from okl.local.versions import Commit

_OWN_SETTINGS = (
    f"A change is judged by the `exclude` that {SETTINGS_FILE} had before it. Push a new one first."
)


def check_working_tree(root: Path, base: str | None = None) -> Report:
    """Raises an OklError if it could not check."""
    return check_changes(Config(str(root)), [working_tree(git.root(root), base)])


def check_changes(config: Config, changes: Sequence[CheckoutChange]) -> Report:
    """Raises NotFound if the server does not know the repository."""
    notices = tuple({change.notice: None for change in changes if change.notice})
    changes = [change for change in changes if change.files]
    if not changes:
        return Report(notices=notices or ("There are no changes to check.",))
    rules = load_rules(config, changes[0])
    if not rules.known:
        raise NotFound(rules.notice)
    reports = [Report(notices=(*notices, rules.notice) if rules.notice else notices)]
    settings = [settings_for(change) for change in changes]
    watched = [chosen.watched(change.files) for chosen, change in zip(settings, changes, strict=True)]
    advised = [
        file for chosen, files in zip(settings, watched, strict=True) if chosen.advice for file in files
    ]
    # The server ranks while the detectors run.
    asking = Thread(target=lambda: reports.append(_advice(config, rules, advised, changes[0])), daemon=True)
    asking.start()
    checked = [_check(change, files, rules) for change, files in zip(changes, watched, strict=True)]
    asking.join()
    return joined([*reports, *checked, *map(check_own_version, changes)])


def check_change(change: CheckoutChange, rules: Rules) -> Report:
    """By the detectors and proofs alone, so the server is asked nothing."""
    return _check(change, settings_for(change).watched(change.files), rules)


def _advice(config: Config, rules: Rules, files: list[FileDiff], change: CheckoutChange) -> Report:
    query = advice_query(files, rules.detectors)
    offline = rules.committed or rules.notice is not None
    return ask_for_advice(config, query, change, offline) if query else Report()


def settings_for(change: CheckoutChange) -> GateSettings:
    """A change cannot loosen the gate that judges it."""
    own = gate_settings(change.after.text(SETTINGS_FILE))
    if not _edits_settings(change):
        return own
    with suppress(Invalid):  # or nobody could push the repair
        earlier = gate_settings(Commit(change.after.root, change.bases[0]).text(SETTINGS_FILE))
        return replace(own, exclude=earlier.exclude)
    return replace(own, exclude=())


def _edits_settings(change: CheckoutChange) -> bool:
    return bool(change.bases) and any(file.path == SETTINGS_FILE for file in change.files)


def _check(change: CheckoutChange, files: list[FileDiff], rules: Rules) -> Report:
    detectors, notices = rescoped(rules.detectors, change)
    engine = Engine(d for d in detectors if not (change.audit and d.kind == "companion"))
    found = _by_detectors(change, files, engine)
    notices += found.notices
    if found.findings:
        found = _less_accepted(found, change, engine)
    if found.findings and _edits_settings(change):
        excused = gate_settings(change.after.text(SETTINGS_FILE)).excludes
        notices += [_OWN_SETTINGS] * any(excused(finding.path) for finding in found.findings)
    report = joined([found, _drift(change, rules)])
    findings = tuple(replace(finding, ref=change.ref) for finding in report.findings)
    return replace(report, findings=findings, notices=tuple(notices))


def _by_detectors(change: CheckoutChange, files: list[FileDiff], engine: Engine) -> Report:
    contents = change.contents([file for file in files if engine.wants(file)])
    return engine.check(files, contents, change.paths_on_branch)


def _less_accepted(report: Report, change: CheckoutChange, engine: Engine) -> Report:
    """A finding stands only if it is new to each commit that the change may have taken its code from."""
    findings = list(report.findings)
    for source in _sources(change):
        paths = {finding.path for finding in findings if finding.kind != "companion"}
        if paths and isinstance(change.after, Commit):
            again = _by_detectors(change, changed_since(source, change.after, paths), engine)
            new = set().union(*map(_lines_of, again.findings))  # a block may be new only in part
            unsure = again.unchecked or again.notices
            findings = [f for f in findings if unsure or f.kind == "companion" or new & _lines_of(f)]
    return report_of([*findings, *report.shadowed, *report.waived], list(report.unchecked))


def _lines_of(found: Finding) -> set[tuple[str, str, int]]:
    last = found.end_line if found.kind == "regex" else found.line
    return {(found.lesson_id, found.path, line) for line in range(found.line, last + 1)}


def _sources(change: CheckoutChange) -> list[str]:
    """What it merges, what it was picked from, and the default branch, from which backports come."""
    root, tip = change.after.root, change.tip
    if not (isinstance(change.after, Commit) and change.bases):
        return []
    default = [ref for ref in [default_branch(root)] if ref and ref.startswith("refs/remotes/")]
    if not change.known and default:
        # A range may be part of the default branch, which then vouches for nothing in it.
        fork = git.ask("merge-base", default[0], tip, cwd=root)
        if fork and git.run("rev-list", "-1", fork, "--not", *change.bases, "--", cwd=root):
            default = []
    return [*change.bases[1:], *default, *picked_commits(root, tip, change.bases, change.known or default)]


def _drift(change: CheckoutChange, rules: Rules) -> Report:
    if not rules.proofs:
        return Report()
    from okl.engine.proofs.standing import check_proofs  # most repositories have none
    from okl.local.gate.own_runs import with_own_runs

    proofs = with_own_runs(change.after.root, rules.proofs) if change.in_checkout() else rules.proofs
    return check_proofs(proofs, change.files, None if change.given else change.after, datetime.now(UTC))
