"""Judge changes in a checkout. The code is read and parsed here, not on the server."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from okl import git
from okl.client.config import Config
from okl.gate.changes import Change, working_tree
from okl.gate.engine import Engine
from okl.gate.rules import Rules, load_rules
from okl.gate.settings import SETTINGS_FILE, gate_settings
from okl.gate.values import Report, joined


def check_working_tree(root: Path, base: str | None = None) -> Report:
    """Raises an OklError if it could not check."""
    return check_changes(Config(str(root)), [working_tree(git.root(root), base)])


def check_changes(config: Config, changes: Sequence[Change]) -> Report:
    changes = [change for change in changes if change.files]
    if not changes:
        return Report(notices=("There are no changes to check.",))
    rules = load_rules(config)
    engine = Engine(rules.detectors)
    report = joined([_check(change, engine, rules) for change in changes])
    return replace(report, notices=(rules.notice,) if rules.notice else ())


def _check(change: Change, engine: Engine, rules: Rules) -> Report:
    files = gate_settings(change.settings_from.text(SETTINGS_FILE)).watched(change.files)
    contents = change.contents([file for file in files if engine.wants(file)])
    report = joined([engine.check(files, contents, change.earlier_paths), _drift(change, rules)])
    if change.ref is None:
        return report
    return replace(report, findings=tuple(replace(finding, ref=change.ref) for finding in report.findings))


def _drift(change: Change, rules: Rules) -> Report:
    if not rules.proofs:
        return Report()
    from okl.proofs.standing import check_proofs  # most repositories have none

    return check_proofs(rules.proofs, change.files, None if change.given else change.after, datetime.now(UTC))
