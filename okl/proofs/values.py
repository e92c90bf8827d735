"""A proof as clients see it. It holds a digest of its command, never the command."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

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
