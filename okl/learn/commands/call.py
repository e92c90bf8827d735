"""One command being carried out, and how a feature offers one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from okl.base.errors import Forbidden, Invalid, NotFound
from okl.engine.commands.parser import Command
from okl.engine.lessons.ids import lesson_number
from okl.platform.store.session import Db
from okl.records.lessons.listing import LessonFilter, conditions
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment, Pull


@dataclass(frozen=True)
class CommandCall:
    """Its author is trusted. To refuse, raise an OklError before changing anything: it becomes the answer."""

    db: Db
    repo: Repo
    pull: Pull
    comment: Comment
    source: Source
    command: Command
    by_maintainer: bool
    # For the signal that it sets, which goes away if the comment is edited or deleted.
    key: str

    @property
    def actor(self) -> str:
        return self.comment.author

    @property
    def in_thread(self) -> bool:
        """It names no lesson, so it is about the review thread that it stands in."""
        return self.command.lesson is None and self.comment.kind == "review_comment"

    def require_maintainer(self) -> None:
        if not self.by_maintainer:
            raise Forbidden(f"`{self.command.name}` takes write access to this repository.")

    def lesson(self) -> Lesson:
        """The one named, or this thread's, or this pull request's only one."""
        if label := self.command.lesson:
            lesson = self.db.get(Lesson, lesson_number(label))
            if lesson is None or lesson.repo_id != self.repo.id:
                raise NotFound(f"This repository has no lesson {label}.")
            return lesson
        if self.in_thread and self.source.lesson_id:
            return self.db.get_one(Lesson, self.source.lesson_id)
        if self.in_thread:
            raise NotFound("No lesson was noted from this thread. `/okl remember` makes one.")
        if len(lessons := self.lessons_here()) != 1:
            raise Invalid(f"Name the lesson, as in `/okl {self.command.name} L-42`.")
        return lessons[0]

    def lessons_here(self) -> list[Lesson]:
        here = conditions(self.repo.id, LessonFilter(pr=self.pull.number))
        return list(self.db.scalars(select(Lesson).where(*here).order_by(Lesson.id)))


class Offer(NamedTuple):
    run: Callable[[CommandCall], str]
    usage: str
    summary: str


OFFERS: dict[str, Offer] = {}


def command(
    usage: str, summary: str
) -> Callable[[Callable[[CommandCall], str]], Callable[[CommandCall], str]]:
    """The first word of `usage` is its name, one of the parser's NAMES. The function returns the answer."""

    def register(run: Callable[[CommandCall], str]) -> Callable[[CommandCall], str]:
        OFFERS[usage.split()[0]] = Offer(run, usage, summary)
        return run

    return register
