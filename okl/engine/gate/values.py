"""What the gate is given, and what it answers."""

from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import replace

DetectorKind = Literal["ast", "regex", "companion", "frozen", "required"]
Level = Literal["shadow", "warn", "block"]
Within = Literal["anywhere", "code", "comments"]
Verdict = Literal["pass", "warn", "block"]
EXAMPLE_LABEL = "For example: "
_LONGEST_FIX = 600


class Detector(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A pattern for one lesson's mistake, and what to tell whoever makes it.

    `paths` (gitignore-style) and `language` limit where it looks. A companion's `pattern` lists the
    paths of which one must change whenever `paths` do. A `frozen` one's lists paths that must not be edited,
    and a `required` one's is a regex that each file must match somewhere.
    """

    kind: DetectorKind
    pattern: str
    lesson_id: str = ""
    id: int | None = None
    language: str | None = None
    paths: tuple[str, ...] = ()
    level: Level = "shadow"
    within: Within = "anywhere"  # where a regex may match; `code` leaves out comments and strings
    unless: str | None = None  # a regex that clears the lines it matches
    title: str = ""
    fix: str = ""
    url: str | None = None
    formerly: tuple[str, ...] = ()  # the lessons that it came from by merges; waivers may name them


def fix_of(reason: str, after: str | None) -> str:
    """A detector's `fix`, from its lesson's body and example."""
    fix = "\n".join(filter(None, [reason, after and EXAMPLE_LABEL + after.strip()]))
    return fix if len(fix) <= _LONGEST_FIX else f"{fix[:_LONGEST_FIX]}…"


class Finding(Struct, frozen=True, kw_only=True):
    lesson_id: str
    path: str
    line: int
    end_line: int
    level: Level
    kind: DetectorKind | Literal["proof", "review"]
    detector_id: int | None = None
    title: str = ""
    fix: str = ""
    url: str | None = None
    code: str = ""
    fingerprint: str = ""  # stays the same when lines above it come and go
    reason: str | None = None  # given in the waiver
    ref: str | None = None  # that is being pushed


class Unchecked(Struct, frozen=True, kw_only=True):
    """Something that the gate could not judge. `level` is what a finding there would have been."""

    path: str
    reason: str
    level: Level
    lesson_id: str | None = None


class Advice(Struct, frozen=True, kw_only=True):
    """A lesson without a detector that the change resembles."""

    lesson_id: str
    title: str
    url: str | None = None


class Report(Struct, frozen=True, kw_only=True):
    command: ClassVar[str] = "okl gate"
    outcomes: ClassVar[tuple[str, str, str]] = (
        "passed",
        "blocked",
        "could not check everything",
    )  # by exit code

    verdict: Verdict = "pass"
    findings: tuple[Finding, ...] = ()
    shadowed: tuple[Finding, ...] = ()
    waived: tuple[Finding, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    advice: tuple[Advice, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        if self.verdict == "block":
            return 1
        return 2 if any(gap.level == "block" for gap in self.unchecked) else 0


def report_of(findings: list[Finding], unchecked: list[Unchecked]) -> Report:
    """Sort findings into their places. A gap is never a plain pass."""
    findings = sorted(findings, key=lambda found: (found.path, found.line, found.lesson_id))
    standing = [found for found in findings if found.reason is None]
    shown = tuple(found for found in standing if found.level != "shadow")
    gaps = tuple(dict.fromkeys(gap for gap in unchecked if gap.level != "shadow"))
    blocked = any(found.level == "block" for found in shown)
    return Report(
        verdict="block" if blocked else "warn" if shown or gaps else "pass",
        findings=shown,
        shadowed=tuple(found for found in standing if found.level == "shadow"),
        waived=tuple(found for found in findings if found.reason is not None),
        unchecked=gaps,
    )


def joined(reports: list[Report]) -> Report:
    """One report, in which a finding that several of them share appears once."""
    found = (
        finding for report in reports for finding in (*report.findings, *report.shadowed, *report.waived)
    )
    distinct = {
        (finding.fingerprint, finding.path, finding.line, finding.reason): finding for finding in found
    }
    return replace(
        report_of(list(distinct.values()), [gap for report in reports for gap in report.unchecked]),
        advice=tuple(advice for report in reports for advice in report.advice),
        notices=tuple(notice for report in reports for notice in report.notices),
    )
