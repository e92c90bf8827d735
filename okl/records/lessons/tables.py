"""Lessons, their sources, the signals about them, and their history."""

from typing import Any

import msgspec
from sqlalchemy import ForeignKey, Index, UniqueConstraint, false, true
from sqlalchemy.orm import Mapped, mapped_column

from okl.base.json import as_json
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import Draft, Quotation
from okl.platform.store.base import Base, Id, LessonId, RepoId

WORDING = Draft.__struct_fields__
# The reader's words for one thread, its words for all of a lesson's threads, or a person's. Later ones win.
WORDED_BY = ("", "read", "tidy", "person")
BY_THE_READER = ("read", "tidy")


class Lesson(Base):
    __tablename__ = "lessons"
    __table_args__ = (
        Index(None, "repo_id", "id"),
        Index(None, "repo_id", "version"),
        Index(None, "repo_id", "state", "id"),
        Index(None, "repo_id", "state", "void", "seen"),
        Index(None, "state", "active_at"),
        {"sqlite_autoincrement": True},  # an id is never used twice
    )

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    origin: Mapped[str]  # the kind of its first source, or "record" or "import"
    recorded_by: Mapped[str | None]

    title: Mapped[str] = mapped_column(default="")
    body: Mapped[str] = mapped_column(default="")
    kind: Mapped[str] = mapped_column(default="rule")
    severity: Mapped[str] = mapped_column(default="medium")
    paths: Mapped[list[str]] = mapped_column(default=list)
    language: Mapped[str | None]
    example: Mapped[dict[str, Any] | None]
    # The fields above that a person set. Learning leaves them alone.
    edited: Mapped[list[str]] = mapped_column(default=list)

    # From here to `void`, refresh_lesson derives everything from the sources and signals.
    state: Mapped[str] = mapped_column(default="")
    reason: Mapped[str] = mapped_column(default="")
    # Its words are a trusted person's, or were endorsed by one. Without this they must not reach an agent.
    trusted: Mapped[bool] = mapped_column(default=False)
    # It was recorded, or a trusted source merged. Without this it must not leave its pull request.
    released: Mapped[bool] = mapped_column(default=False)
    confidence: Mapped[float] = mapped_column(default=1)
    seen: Mapped[int] = mapped_column(default=0)  # on how many merged pull requests
    lead_source_id: Mapped[int | None]
    retirement: Mapped[str | None]
    replaced_by: Mapped[int | None] = mapped_column(index=True)
    # A false start, which later replies or a better match undid. Listings leave it out.
    void: Mapped[bool] = mapped_column(default=False)

    # What the repository's files say of it, and the line that shows it.
    checked: Mapped[str] = mapped_column(default="", server_default="")
    checked_file: Mapped[str] = mapped_column(default="", server_default="")
    checked_line: Mapped[int] = mapped_column(default=0, server_default="0")
    checked_text: Mapped[str] = mapped_column(default="", server_default="")
    # A digest of the code in a learned example that they contradict.
    stale_remedy: Mapped[str] = mapped_column(default="", server_default="")
    # The later names of the folders that its paths name.
    moves: Mapped[dict[str, Any] | None]

    tidied_seen: Mapped[int] = mapped_column(default=0, server_default="0")  # `seen`, when it was last tidied
    compared: Mapped[bool] = mapped_column(default=False, server_default=false())  # with the other lessons
    shared_with: Mapped[str | None] = mapped_column(index=True)  # an organisation
    created_at: Mapped[float]
    updated_at: Mapped[float]
    live_at: Mapped[float | None]  # when it was first briefed outside its pull request
    active_at: Mapped[float]  # its last source or signal
    version: Mapped[int] = mapped_column(default=0)  # its repository's, at its last change

    @property
    def label(self) -> str:
        return lesson_label(self.id)

    @property
    def draft(self) -> Draft:
        return msgspec.convert({field: getattr(self, field) for field in WORDING}, Draft)

    @property
    def checked_by(self) -> Quotation | None:
        return (
            Quotation(self.checked_file, self.checked_line, self.checked_text) if self.checked_file else None
        )


class Source(Base):
    """A thread, CI failure or proposal. One that teaches nothing yet is kept, for a repeat to find."""

    __tablename__ = "sources"
    __table_args__ = (
        UniqueConstraint("repo_id", "kind", "key"),
        Index(None, "repo_id", "pr"),
        Index(None, "repo_id", "verdict", "id"),
        Index(None, "unread", "repo_id", "created_at"),
    )

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    # A comment's kind, "further_point", "ci" or "proposal". A "record" only lets repeats find a recorded lesson.
    kind: Mapped[str]
    key: Mapped[str]
    pr: Mapped[int | None]
    branch: Mapped[str | None]
    comment_id: Mapped[int | None]
    url: Mapped[str] = mapped_column(default="")
    author: Mapped[str] = mapped_column(default="")
    live: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[float]
    revised_at: Mapped[float]  # an endorsement older than this is of other words

    wording: Mapped[dict[str, Any] | None]
    chosen: Mapped[str] = mapped_column(default="skip")  # the verdict before any person's
    confidence: Mapped[float] = mapped_column(default=0)
    vouched: Mapped[bool] = mapped_column(default=False)  # its author is trusted
    withdrawn: Mapped[bool] = mapped_column(default=False)
    applied: Mapped[bool] = mapped_column(default=False)  # the merged code has the requested change
    fixed_code: Mapped[str | None]  # that change, for an example that has no "after" of its own
    fingerprint: Mapped[str | None] = mapped_column(index=True)
    point: Mapped[bytes | None]
    # Whose words `wording` holds: "" for the built-in path's, or one of WORDED_BY.
    worded_by: Mapped[str] = mapped_column(default="", server_default="")

    digest: Mapped[str] = mapped_column(default="")  # of the thread as a reader would see it
    reading: Mapped[dict[str, Any] | None]  # what a reader made of it
    unread: Mapped[bool] = mapped_column(default=True, server_default=true())
    read_failures: Mapped[int] = mapped_column(default=0, server_default="0")

    # weigh_source derives these two, taking in the signals.
    trusted: Mapped[bool] = mapped_column(default=False)
    verdict: Mapped[str] = mapped_column(default="skip")

    lesson_id: Mapped[int | None] = mapped_column(ForeignKey("lessons.id", ondelete="SET NULL"), index=True)
    pinned: Mapped[bool] = mapped_column(default=False)  # matching may not move it

    @property
    def draft(self) -> Draft | None:
        return msgspec.convert(self.wording, Draft | None)

    @draft.setter
    def draft(self, draft: Draft | None) -> None:
        self.wording = as_json(draft)


class Signal(Base):
    """A fact about a lesson, or about a source and so about whichever lesson it belongs to."""

    __tablename__ = "signals"
    __table_args__ = (UniqueConstraint("repo_id", "key"),)

    id: Mapped[Id]
    repo_id: Mapped[RepoId]
    key: Mapped[str]
    kind: Mapped[str]
    lesson_id: Mapped[int | None] = mapped_column(ForeignKey("lessons.id", ondelete="CASCADE"), index=True)
    source_id: Mapped[int | None] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"), index=True)
    person: Mapped[str]
    value: Mapped[str]
    note: Mapped[str]
    at: Mapped[float]


class HistoryEntry(Base):
    __tablename__ = "changes"

    id: Mapped[Id]
    lesson_id: Mapped[LessonId] = mapped_column(index=True)
    at: Mapped[float]
    actor: Mapped[str]
    action: Mapped[str]
    cause: Mapped[str]
    before: Mapped[dict[str, Any]]
    after: Mapped[dict[str, Any]]
    # The maintainer's action behind it, which undoing takes back.
    signal_key: Mapped[str | None]
    undone: Mapped[bool] = mapped_column(default=False)


class Link(Base):
    """Two lessons, the newer one first."""

    __tablename__ = "links"

    lesson_id: Mapped[LessonId] = mapped_column(primary_key=True)
    other_id: Mapped[LessonId] = mapped_column(primary_key=True, index=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    dismissed: Mapped[bool] = mapped_column(default=False)
