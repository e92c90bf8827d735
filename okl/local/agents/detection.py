"""Run a repository's detectors on the edits that an agent is about to make."""

import os

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import Unavailable
from okl.engine.gate.engine import check_edit, in_scope
from okl.engine.gate.output import as_text
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.values import Detector, Report, Unchecked, joined
from okl.local.agents.briefings import Briefings
from okl.local.agents.edits import LARGEST_FILE, FileEdit, text_of
from okl.local.gate.rules import load_rules, stored_rules


def findings_in(edits: dict[str, FileEdit], root: str, server: Briefings) -> tuple[bool, str]:
    """Whether a finding blocks, and the report if there is anything in it. `edits` is keyed by path."""
    rules = server.from_server(lambda: load_rules(server.config)) or stored_rules(server.config)
    if rules is None:
        raise Unavailable(f"No detector could be run on this edit. {server.outage}")
    if not rules.detectors:
        return False, ""
    settings = gate_settings(text_of(os.path.join(root, SETTINGS_FILE)))
    watched = settings.watched(FileDiff(path, []) for path in edits)
    report = joined([_check(rules.detectors, file.path, edits[file.path], root) for file in watched])
    if notice := rules.notice or (server.outage and f"{server.outage} Used the snapshot."):
        report = replace(report, notices=(notice,))
    return report.verdict == "block", "" if report.verdict == "pass" else as_text(report)


def _check(detectors: tuple[Detector, ...], path: str, edit: FileEdit, root: str) -> Report:
    if all(detector.kind == "companion" for detector in in_scope(detectors, path)):
        return Report()
    if edit.after is None:
        return _unchecked(path, "The edit does not match the file exactly.")
    if max(len(edit.before), len(edit.after)) > LARGEST_FILE:
        return _unchecked(path, f"The file has more than {LARGEST_FILE:,} characters.")
    report = check_edit(detectors, path, edit.before, edit.after)
    if report.findings:
        from okl.local import git

        if git.ask("check-ignore", "--quiet", "--", f"./{path}", cwd=root) is not None:
            return Report()
    return report


def _unchecked(path: str, reason: str) -> Report:
    return Report(verdict="warn", unchecked=(Unchecked(path=path, reason=reason, level="warn"),))
