"""What a briefing is asked, what it answers, and a lesson as the ranker holds it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from okl.engine.lessons.values import LIVE, Example

SEVERITY = {"low": 0, "medium": 1, "high": 2}

Label = Annotated[str, Meta(max_length=300)]


class Query(Struct, kw_only=True):
    task: str | None = None
    paths: Annotated[list[Annotated[str, Meta(max_length=4096)]], Meta(max_length=100_000)] | None = None
    diff: str | None = None
    error: str | None = None
    fingerprint: Annotated[Label | None, Meta(description="Of the failure, if already known.")] = None
    pr: Annotated[int, Meta(ge=0, le=2**62)] | None = None
    branch: Label | None = None
    limit: Annotated[int, Meta(ge=1, le=1000)] | None = None
    budget: Annotated[int, Meta(ge=1, le=100_000, description="Tokens, at four characters each.")] = 1900
    exclude: Annotated[list[Label], Meta(max_length=10_000, description="Ids already shown.")] = []
    overview: Annotated[bool, Meta(description="The general rules, as lines.")] = False
    rules: Annotated[bool, Meta(description="False leaves out the rules that are only in scope.")] = True
    scoped: Annotated[bool, Meta(description="Only lessons whose own paths cover these files.")] = False
    advice: Annotated[bool, Meta(description="Only close likenesses, and nothing is logged.")] = False
    explain: Annotated[bool, Meta(description="Say why each lesson ranked.")] = False


class Citation(Struct, frozen=True, gc=False):
    pr: int | None
    comment_id: int | None
    url: str


class Wording(Struct, kw_only=True, gc=False):
    """What a card is made from."""

    id: str
    state: str
    title: str = ""
    body: str = ""
    kind: str = "rule"
    severity: str = "medium"
    paths: tuple[str, ...] = ()
    language: str | None = None
    example: Example | None = None
    sources: tuple[Citation, ...] = ()
    cited_paths: tuple[str, ...] = ()
    seen: int = 0
    shared: bool = False
    drifted: bool = False
    # Why it was retired as wrong.
    refuted: str | None = None


class Entry(Wording, kw_only=True, gc=False, omit_defaults=True):
    number: int
    version: int = 0
    trusted: bool = True
    released: bool = True
    # Where an unreleased lesson may be briefed.
    prs: tuple[int, ...] = ()
    branches: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    replaced_by: int | None = None
    # Times that it helped, less the times that it did not.
    merit: float = 0
    # The repository's docs or linters already say it.
    covered: bool = False
    # A maintainer recorded or approved it, or found it wrong.
    approved: bool = False
    # A reader or a person worded it, so its title stands alone.
    worded: bool = False
    # When it was last raised, or 0, and on which files, the latest first.
    raised_at: float = 0
    raised_on: tuple[str, ...] = ()

    @property
    def is_rule(self) -> bool:
        """Well-founded enough to be listed wherever it is in scope, with no likeness to go on."""
        founded = self.state == "active" or self.seen > 1 or self.worded
        return founded and self.kind != "ci" and self.refuted is None

    @property
    def is_briefed_somewhere(self) -> bool:
        return self.trusted and (self.state in (*LIVE, "quarantined") or self.refuted is not None)

    @property
    def is_briefed_everywhere(self) -> bool:
        return self.is_briefed_somewhere and self.released and self.state != "quarantined"


class Briefed(Wording, kw_only=True):
    score: float
    reason: str
    # Its text in the briefing, which is a whole card or one line.
    card: str
    form: Literal["card", "line"] = "line"
    replaces: list[str] = []
    # With `explain`: what each signal added to the score.
    signals: dict[str, float] | None = None


class Briefing(Struct):
    lessons: list[Briefed]
    markdown: str
    notices: list[str]
    # Changes whenever the repository's snapshot does.
    revision: str = ""
    checklist: list[str] = []
