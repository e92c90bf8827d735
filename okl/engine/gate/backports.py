"""Code that the team has accepted already is no new mistake where it is merged or backported."""

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from okl.engine.gate.values import Finding, Report, report_of

_MOST_PICKS = 20


def picks_in(messages: str) -> list[str]:
    """The commits that `git cherry-pick -x` names."""
    return re.findall(r"(?m)^\(cherry picked from commit ([0-9a-f]{40,64})\)$", messages)[:_MOST_PICKS]


def less_accepted(
    report: Report, sources: Iterable[str], judged_since: Callable[[str, set[str]], Report]
) -> Report:
    """A finding stands only if it is new to each commit that the change may have taken its code from."""
    findings = list(report.findings)
    for source in sources:
        if paths := {finding.path for finding in findings if finding.kind != "companion"}:
            again = judged_since(source, paths)
            new = set().union(*map(_lines_of, again.findings))  # a block may be new only in part
            unsure = again.unchecked or again.notices
            findings = [f for f in findings if unsure or f.kind == "companion" or new & _lines_of(f)]
    left = report_of([*findings, *report.shadowed, *report.waived], list(report.unchecked))
    return replace(left, notices=report.notices)


def _lines_of(found: Finding) -> set[tuple[str, str, int]]:
    last = found.end_line if found.kind == "regex" else found.line
    return {(found.lesson_id, found.path, line) for line in range(found.line, last + 1)}
