"""Judge changes in a checkout. The files are read and parsed here, not on the server."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import NotFound
from okl.engine.gate.advice import advice_query
from okl.engine.gate.backports import less_accepted
from okl.engine.gate.engine import Engine
from okl.engine.gate.generated import ATTRIBUTES_FILE
from okl.engine.gate.settings import SETTINGS_FILE
from okl.engine.gate.values import Report, joined
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.engine.rules import Rules
from okl.local import git
from okl.local.client.config import Config
from okl.local.gate.accepted import sources_of
from okl.local.gate.advice import ask_for_advice
from okl.local.gate.changes import CheckoutChange, changed_since, working_tree
from okl.local.gate.rules import load_rules
from okl.local.gate.scopes import rescoped
from okl.local.gate.trusted import own_settings, repo_before, settings_for, trusted_version
from okl.local.versions import Commit

_OWN_SETTINGS = (
    f"A change is judged by the `exclude` in the {SETTINGS_FILE} of the default branch, or of a range's base. "
    "Push a new one first, and merge it."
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
    if not rules.known and (repo := repo_before(config, changes[0])):
        rules = load_rules(config := Config(config.root, repo), changes[0])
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
    if any(file.path == RULEBOOK_FILE for change in changes for file in change.files):
        from okl.local.gate.committed import check_own_version

        checked += map(check_own_version, changes)
    return joined([*reports, *checked])


def check_change(change: CheckoutChange, rules: Rules) -> Report:
    """By the detectors and proofs alone, so the server is asked nothing."""
    return _check(change, settings_for(change).watched(change.files), rules)


def _advice(config: Config, rules: Rules, files: list[FileDiff], change: CheckoutChange) -> Report:
    query = advice_query(files, rules.detectors)
    offline = rules.committed or rules.notice is not None
    return ask_for_advice(config, query, change, offline) if query else Report()


def _check(change: CheckoutChange, files: list[FileDiff], rules: Rules) -> Report:
    engine = Engine(d for d in rules.detectors if not (change.audit and d.kind == "companion"))
    engine, notices = rescoped(engine, change)

    def judged(files: list[FileDiff]) -> Report:
        contents = change.contents([file for file in files if engine.wants(file)])
        return engine.check(
            files, contents, change.paths_on_branch, lambda: trusted_version(change).text(ATTRIBUTES_FILE)
        )

    found = judged(files)
    if found.findings:
        tip, excused = Commit(change.after.root, change.tip), own_settings(change).excludes
        found = less_accepted(
            found, sources_of(change), lambda source, paths: judged(changed_since(source, tip, paths))
        )
        notices += [_OWN_SETTINGS] * any(excused(finding.path) for finding in found.findings)
    report = joined([Report(notices=tuple(notices)), found, _drift(change, rules)])
    return replace(report, findings=tuple(replace(finding, ref=change.ref) for finding in report.findings))


def _drift(change: CheckoutChange, rules: Rules) -> Report:
    if not rules.proofs:
        return Report()
    from okl.engine.proofs.standing import check_proofs  # most repositories have none
    from okl.local.gate.own_runs import with_own_runs

    proofs = with_own_runs(change.after.root, rules.proofs) if change.in_checkout() else rules.proofs
    return check_proofs(proofs, change.files, None if change.given else change.after, datetime.now(UTC))
