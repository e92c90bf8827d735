"""Judge changes in a checkout. The files are read and parsed here, not on the server."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import NotFound
from okl.engine.gate.advice import advice_query
from okl.engine.gate.engine import Engine
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.values import Report, joined
from okl.engine.rules import Rules
from okl.local import git
from okl.local.client.config import Config
from okl.local.gate.advice import ask_for_advice
from okl.local.gate.changes import CheckoutChange, working_tree
from okl.local.gate.rules import load_rules


def check_working_tree(root: Path, base: str | None = None) -> Report:
    """Raises an OklError if it could not check."""
    return check_changes(Config(str(root)), [working_tree(git.root(root), base)])


def check_changes(config: Config, changes: Sequence[CheckoutChange]) -> Report:
    """Raises NotFound if the server does not know the repository."""
    notices = tuple({change.notice: None for change in changes if change.notice})
    changes = [change for change in changes if change.files]
    if not changes:
        return Report(notices=notices or ("There are no changes to check.",))
    rules = load_rules(config)
    if not rules.known:
        raise NotFound(rules.notice)
    reports = [Report(notices=(*notices, rules.notice) if rules.notice else notices)]
    settings = [gate_settings(change.settings_from.text(SETTINGS_FILE)) for change in changes]
    watched = [chosen.watched(change.files) for chosen, change in zip(settings, changes, strict=True)]
    advised = [
        file for chosen, files in zip(settings, watched, strict=True) if chosen.advice for file in files
    ]
    # The server ranks while the detectors run.
    asking = Thread(target=lambda: reports.append(_advice(config, rules, advised)), daemon=True)
    asking.start()
    engine = Engine(rules.detectors)
    checked = [_check(change, files, engine, rules) for change, files in zip(changes, watched, strict=True)]
    asking.join()
    return joined(reports + checked)


def _advice(config: Config, rules: Rules, files: list[FileDiff]) -> Report:
    query = advice_query(files, rules.detectors)
    return ask_for_advice(config, query, offline=rules.notice is not None) if query else Report()


def _check(change: CheckoutChange, files: list[FileDiff], engine: Engine, rules: Rules) -> Report:
    contents = change.contents([file for file in files if engine.wants(file)])
    report = joined([engine.check(files, contents, change.paths_on_branch), _drift(change, rules)])
    return replace(report, findings=tuple(replace(finding, ref=change.ref) for finding in report.findings))


def _drift(change: CheckoutChange, rules: Rules) -> Report:
    if not rules.proofs:
        return Report()
    from okl.engine.proofs.standing import check_proofs  # most repositories have none

    return check_proofs(rules.proofs, change.files, None if change.given else change.after, datetime.now(UTC))
