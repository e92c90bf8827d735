"""A proof as clients see it. It holds a digest of its command, never the command."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_DAYS, LONGEST_COMMAND, KEPT_OUTPUT = 90, 4000, 4000

Days = Annotated[int, Meta(ge=1, le=3650)]
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
Standing = Literal["holds", "changed", "expired", "failed", "other command"]


class Run(Struct, frozen=True, kw_only=True):
    """The last word on one content of the governed files."""

    content: str
    command: str
    passed: bool
    expires: datetime


class Proof(Struct, frozen=True, kw_only=True):
    """Exists once a lesson has been verified. Each branch's content has its own run."""

    lesson_id: str
    title: str = ""
    url: str | None = None
    paths: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()


class Drift(Struct, frozen=True, kw_only=True):
    lesson_id: str
    title: str
    standing: Standing
    reason: str


class Scope(Struct, frozen=True):
    lesson_id: str
    paths: tuple[str, ...]


class Outcome(Struct, frozen=True, kw_only=True):
    """What a client saw when it ran a check."""

    passed: bool
    # Of the governed files with and without those that git does not track yet: either may get pushed.
    contents: Annotated[tuple[Digest, ...], Meta(min_length=1, max_length=2)]
    command_digest: Digest
    command: Annotated[str, Meta(max_length=LONGEST_COMMAND)]  # for people to read
    output: Annotated[str, Meta(max_length=KEPT_OUTPUT)] = ""
    paths: Annotated[tuple[str, ...], Meta(max_length=100)] = ()  # in place of the lesson's own
    days: Days = DEFAULT_DAYS


class RunView(Struct, frozen=True, kw_only=True):
    at: datetime
    by: str
    passed: bool
    command: str
    output: str


class ProofView(Struct, frozen=True, kw_only=True):
    """`standing` is for the content that the server last heard of, and None if no check ever passed."""

    lesson_id: str
    standing: Standing | None
    paths: tuple[str, ...]
    runs: list[RunView]
