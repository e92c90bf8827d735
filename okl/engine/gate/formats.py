"""A report for machines: SARIF for code scanning, and workflow commands for GitHub Actions."""

from collections import Counter
from typing import Any
from urllib.parse import quote

import msgspec

from okl.engine.gate.output import shown, summary
from okl.engine.gate.values import Finding, Report

_SEVERITY = {"block": "error", "warn": "warning"}
_LONGEST_DESCRIPTION = 1024


def as_sarif(report: Report) -> str:
    findings = [*report.findings, *(finding for finding in report.waived if finding.level != "shadow")]
    notes = [("warning", f"Not checked: {gap.path}: {gap.reason}") for gap in report.unchecked]
    notes += [("note", notice) for notice in report.notices]
    seen: Counter[str] = Counter()
    results = []
    for finding in findings:
        seen[finding.fingerprint] += 1
        results.append(_result(finding, seen[finding.fingerprint]))
    rules = {finding.lesson_id: _rule(finding) for finding in findings}
    invocation = {
        "executionSuccessful": report.exit_code != 2,
        "toolExecutionNotifications": [{"level": level, "message": {"text": text}} for level, text in notes],
    }
    run = {
        "tool": {"driver": {"name": "okl", "rules": list(rules.values())}},
        "invocations": [invocation],
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return msgspec.json.encode(log).decode()


def _rule(finding: Finding) -> dict[str, Any]:
    title = finding.title or finding.lesson_id
    rule = {
        "id": finding.lesson_id,
        "shortDescription": {"text": title[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": (finding.fix or title)[:_LONGEST_DESCRIPTION]},
        "help": {"text": _message(finding)},
    }
    return rule | {"helpUri": finding.url} if finding.url else rule


def _result(finding: Finding, occurrence: int) -> dict[str, Any]:
    place = {
        "artifactLocation": {"uri": quote(finding.path)},
        "region": {"startLine": finding.line, "endLine": finding.end_line},
    }
    result: dict[str, Any] = {
        "ruleId": finding.lesson_id,
        "level": _SEVERITY[finding.level],
        "message": {"text": _message(finding)},
        "locations": [{"physicalLocation": place}],
        "partialFingerprints": {"primaryLocationLineHash": f"{finding.fingerprint}:{occurrence}"},
    }
    if finding.reason:
        result["suppressions"] = [{"kind": "inSource", "justification": finding.reason}]
    return result


def _message(finding: Finding) -> str:
    needs = finding.code if finding.kind in ("companion", "frozen", "required", "proof") else ""
    return "\n".join(filter(None, [finding.title or finding.lesson_id, needs, finding.fix, finding.url]))


def as_annotations(report: Report) -> str:
    lines = [
        _command(
            _SEVERITY[f.level],
            _message(f),
            file=f.path,
            line=f.line,
            endLine=f.end_line,
            title=f"okl {f.lesson_id}",
        )
        for f in report.findings
    ]
    lines += [
        _command(_SEVERITY[gap.level], gap.reason, file=gap.path, title="okl could not check")
        for gap in report.unchecked
    ]
    lines += [
        _command("notice", f"{tip.title}\n{tip.url or ''}".strip(), title=f"okl {tip.lesson_id} may apply")
        for tip in report.advice
    ]
    lines += [_command("notice", notice, title="okl") for notice in report.notices]
    return "\n".join([*lines, summary(report)])


def _command(name: str, message: str, **properties: object) -> str:
    escaped = {
        key: _escaped(str(value)).replace(":", "%3A").replace(",", "%2C") for key, value in properties.items()
    }
    return f"::{name} {','.join(f'{key}={value}' for key, value in escaped.items())}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return shown(text).replace("%", "%25").replace("\n", "%0A")
