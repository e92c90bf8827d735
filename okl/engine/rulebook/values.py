"""What the rulebook and its ledger hold."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct

from okl.engine.gate.values import DetectorKind, Level, Within
from okl.engine.lessons.values import LIVE, Draft, Example, Kind, Severity

FORMAT = 1
NUMBERED = r"L-[1-9][0-9]{0,8}"

Link = Annotated[str, Meta(pattern=r"\Ahttps?://[\w.:/#%~-]{1,300}\Z")]
Name = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9-]{0,59}\Z")]
# A pull request, and the kind and id of a thread's first comment.
Thread = Annotated[str, Meta(pattern=r"\A[0-9]{1,9}/[a-z_]+/[\w:.#-]{1,60}\Z")]


class _Table(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A misspelt field is an error, since ignoring it would quietly change the rule."""


class WrittenExample(_Table, frozen=True, kw_only=True):
    path: str = ""
    before: str
    after: str | None = None


class WrittenDetector(_Table, frozen=True, kw_only=True):
    kind: DetectorKind
    pattern: str
    level: Level
    language: str | None = None
    paths: tuple[str, ...] = ()
    within: Within = "anywhere"
    unless: str | None = None


class WrittenRule(_Table, frozen=True, kw_only=True):
    title: str
    reason: str = ""
    paths: tuple[str, ...] = ()
    language: str | None = None
    kind: Kind = "rule"
    severity: Severity = "medium"
    state: Literal["active", "candidate", "disabled"] = "active"
    note: str = ""  # for people only
    # From here to `formerly`, each export counts afresh.
    seen: Annotated[int, Meta(ge=0, le=10**9)] = 0
    last_seen: date | None = None
    seen_in: tuple[str, ...] = ()
    sources: tuple[Link, ...] = ()
    checked: Literal["", "documented", "linted"] = ""
    failures: tuple[Annotated[str, Meta(pattern=r"\A[\w-]{1,300}\Z")], ...] = ()
    formerly: tuple[Name, ...] = ()
    example: WrittenExample | None = None
    detector: WrittenDetector | None = None

    @property
    def draft(self) -> Draft:
        shown = self.example
        return Draft(
            title=self.title,
            body=self.reason,
            kind=self.kind,
            severity=self.severity,
            paths=self.paths,
            language=self.language,
            example=Example(shown.path, shown.before, shown.after) if shown else None,
        )


class Rulebook(Struct, frozen=True):
    repo: str
    rules: dict[str, WrittenRule]

    @property
    def live(self) -> dict[str, WrittenRule]:
        return {key: rule for key, rule in self.rules.items() if rule.state in LIVE}


class Account(_Table, frozen=True, kw_only=True):
    """What okl knew of a rule when it last wrote the rulebook."""

    words: str = ""  # a digest of its title and reason, unless they are a person's
    # The level that its detector had earned, or that a person set the level or removed the detector.
    detector: Level | Literal["", "set", "removed"] = ""
    threads: tuple[Thread, ...] = ()


class Ledger(_Table, frozen=True, kw_only=True):
    """All that a new store needs besides the rulebook. A rule that is here and not there was dropped."""

    written: str = ""  # a digest of the rulebook, by which edits are noticed
    last_id: Annotated[int, Meta(ge=0, lt=10**9)] = 0
    read: tuple[Thread, ...] = ()  # by a reader, and a source of no rule
    unread: tuple[Thread, ...] = ()  # a source of a rule, but no reader has seen it
    rules: dict[Name, Account] = {}


class Files(Struct, frozen=True):
    """The text of both files. `at` is the time of the commit that they come from."""

    rulebook: str
    ledger: str = ""
    at: float = 0
