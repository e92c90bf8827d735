"""A report as people read it in a terminal."""

from okl.engine.gate.values import EXAMPLE_LABEL, Finding, Report

_MOST_SHOWN = 50
# What a finding's `fix` holds. A detector's is its lesson's reason, and a review's may be either.
_LABELS = {"proof": "Fix: ", "review": "Advice: "}


def shown(text: str) -> str:
    """Without secrets, or codes that a terminal would obey."""
    from okl.base.text.sanitise import clean_code  # a clean push has nothing to show

    return clean_code(text)


def as_text(report: Report) -> str:
    if not (report.findings or report.unchecked or report.waived or report.advice or report.notices):
        return summary(report)
    findings = sorted(report.findings, key=lambda finding: finding.level != "block")
    parts = [_finding(finding) for finding in findings[:_MOST_SHOWN]]
    if len(findings) > _MOST_SHOWN:
        parts.append(
            f"… and {len(findings) - _MOST_SHOWN} more. `{report.command} --format json` lists them all."
        )
    notes = [
        f"Not checked: {_one_line(gap.path)}: {_prefix(gap.lesson_id)}{gap.reason}"
        for gap in report.unchecked
    ]
    notes += [f"Waived: {_place(found)}: {found.lesson_id}: {found.reason}" for found in report.waived]
    notes += [f"May apply: {tip.lesson_id} {tip.title} {tip.url or ''}".rstrip() for tip in report.advice]
    parts.append("\n".join([*notes, *report.notices, summary(report)]))
    return shown("\n\n".join(parts))


def summary(report: Report) -> str:
    blocking = sum(finding.level == "block" for finding in report.findings)
    counts = {
        "blocking": blocking,
        "to look at": len(report.findings) - blocking,
        "waived": len(report.waived),
        "not checked": len(report.unchecked),
    }
    outcome = report.outcomes[report.exit_code]
    details = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return f"{report.command}: {outcome} ({details})." if details else f"{report.command}: {outcome}."


def _finding(finding: Finding) -> str:
    lines = [f"{_place(finding)}: {finding.level}: {finding.lesson_id} {finding.title}".rstrip()]
    lines += [f"    {finding.code}"] if finding.code else []
    lines += [f"  Pushed to: {finding.ref.removeprefix('refs/heads/')}"] if finding.ref else []
    words, _, example = f"\n{finding.fix}".partition(f"\n{EXAMPLE_LABEL}")
    lines += _labelled(_LABELS.get(finding.kind, "Why: "), words) + _labelled(EXAMPLE_LABEL, example)
    lines += [f"  Source: {finding.url}"] if finding.url else []
    if finding.level == "block" and finding.kind != "proof":
        lines.append(f"  If it is right here, say why in a comment: okl: ignore {finding.lesson_id} <reason>")
    return "\n".join(lines)


def _labelled(label: str, text: str) -> list[str]:
    return [f"  {label}" + text.strip().replace("\n", "\n  " + " " * len(label))] if text.strip() else []


def _place(finding: Finding) -> str:
    return f"{_one_line(finding.path)}:{finding.line}"


def _one_line(path: str) -> str:
    return path.replace("\n", "\\n")


def _prefix(lesson_id: str | None) -> str:
    return f"{lesson_id}: " if lesson_id else ""
