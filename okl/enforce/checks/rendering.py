"""A report as a check run shows it."""

from typing import Any

from okl.base.text.spans import code_span
from okl.engine.gate.values import Finding, Report
from okl.engine.review.values import Review
from okl.remote.github.escaping import escape_for_github
from okl.remote.github.notes import as_text

MOST_ANNOTATIONS = 200
_MOST_LISTED = 30
_LONGEST_QUOTE = 200
_LONGEST_SUMMARY = 60_000  # bytes
_DETECTORS_FOUND_NONE = "The change repeats no mistake that okl has a detector for."
_READER_FOUND_NONE = "The reader found no lesson that this change breaks."
_HOW_TO_WAIVE = (
    "If the code is right as it is, say why in a comment on its line: `okl: ignore {0} <reason>`. "
    "A maintainer can also comment `/okl dismiss {0} <reason>` on the pull request."
)


def conclusion(report: Report) -> str:
    return {"pass": "success", "warn": "neutral", "block": "failure"}[report.verdict]


def headline(report: Report) -> str:
    blocking = sum(finding.level == "block" for finding in report.findings)
    counts = {"blocking": blocking, "to look at": len(report.findings) - blocking}
    parts = [f"{count} {what}" for what, count in counts.items() if count]
    if report.unchecked:
        parts.append(
            "could not review everything" if isinstance(report, Review) else "part of the change is unchecked"
        )
    return ", ".join(parts).capitalize() or "No known mistakes"


def annotations(report: Report) -> list[dict[str, Any]]:
    return [
        {
            "path": found.path,
            "start_line": max(found.line, 1),
            "end_line": max(found.end_line, 1),
            "annotation_level": "failure" if found.level == "block" else "warning",
            "title": f"{found.lesson_id} {found.title}"[:255],
            "message": "\n\n".join(filter(None, [found.fix or found.title or found.lesson_id, found.url])),
        }
        for found in _worst_first(report)[:MOST_ANNOTATIONS]
    ]


def details(report: Report) -> str:
    findings = _worst_first(report)
    is_review = isinstance(report, Review)
    waived = [f"{_place(found)} {found.lesson_id}: {_text(found.reason or '')}" for found in report.waived]
    parts = [
        _section("Findings", [_finding(found) for found in findings]),
        _HOW_TO_WAIVE.format(findings[0].lesson_id) if findings and not is_review else "",
        _section("Unchecked", [f"{_text(gap.path)}: {_text(gap.reason)}" for gap in report.unchecked]),
        _section("Waived", waived),
        *map(_text, report.notices),
    ]
    text = "\n\n".join(filter(None, parts)) or (_READER_FOUND_NONE if is_review else _DETECTORS_FOUND_NONE)
    return escape_for_github(text).encode()[:_LONGEST_SUMMARY].decode(errors="ignore")


def _worst_first(report: Report) -> list[Finding]:
    return sorted(report.findings, key=lambda found: found.level != "block")


def _section(heading: str, items: list[str]) -> str:
    more = [f"and {len(items) - _MOST_LISTED} more"] if len(items) > _MOST_LISTED else []
    return (
        f"### {heading}\n" + "\n".join(f"- {item}" for item in items[:_MOST_LISTED] + more) if items else ""
    )


def _finding(found: Finding) -> str:
    lesson = f"[{found.lesson_id}]({found.url})" if found.url else found.lesson_id
    return f"**{found.level}** {_place(found)} {lesson} {_text(found.title)}"


def _place(found: Finding) -> str:
    return code_span(f"{found.path[-_LONGEST_QUOTE:]}:{found.line}")


def _text(words: str) -> str:
    return as_text(words[:_LONGEST_QUOTE])
