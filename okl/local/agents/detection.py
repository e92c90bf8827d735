"""Run a repository's detectors on the edits that an agent is about to make."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from okl.base.diff import FileDiff
from okl.base.errors import Unavailable
from okl.engine.gate.engine import check_edit, in_scope
from okl.engine.gate.grammars import script_language
from okl.engine.gate.output import as_text
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.gate.values import Detector, Finding, Report, Unchecked, joined, report_of
from okl.engine.rules import Rules
from okl.local.agents.briefings import Briefings
from okl.local.agents.edits import LARGEST_FILE, FileEdit, text_of
from okl.local.gate.rules import fetch_rules, rules_in_git, rules_without_server

if TYPE_CHECKING:
    from okl.local.gate.changes import CheckoutChange


def rules_for(server: Briefings, change: "CheckoutChange | None" = None) -> Rules:
    if rules := server.from_server(lambda: fetch_rules(server.config)):
        return rules if rules.known else rules_in_git(server.config, change) or rules
    committed = rules_in_git(server.config, change)
    try:
        return rules_without_server(server.config, committed, server.outage, server.refused)
    except Unavailable:
        raise Unavailable(f"No detector could be run on this change. {server.outage}") from None


def findings_in(edits: dict[str, FileEdit], root: str, server: Briefings) -> Report:
    """`edits` is keyed by path."""
    if not (rules := rules_for(server)).detectors:
        return Report()
    settings = gate_settings(text_of(os.path.join(root, SETTINGS_FILE)))
    watched = settings.watched(FileDiff(path, []) for path in edits)
    report = joined([_check(rules.detectors, file.path, edits[file.path], root) for file in watched])
    return replace(report, notices=(rules.notice,)) if rules.notice else report


def for_the_agent(report: Report) -> str:
    """Without the gate's last line, whose "passed" an agent takes for leave to go on."""
    return as_text(report).rpartition("\n")[0].strip()


def listed(findings: Iterable[Finding]) -> str:
    return for_the_agent(report_of(list(findings), []))


def _check(detectors: tuple[Detector, ...], path: str, edit: FileEdit, root: str) -> Report:
    script = script_language((edit.after or edit.before)[:200].partition("\n")[0])
    if all(detector.kind == "companion" for detector in in_scope(detectors, path, script)):
        return Report()
    if edit.after is None:
        return _unchecked(path, "The edit does not match the file. okl checks it when the turn ends.")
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
