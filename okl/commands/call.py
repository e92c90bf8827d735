"""One command being carried out, and how a feature offers a command in its `jobs` module."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from okl.commands.parser import Command
from okl.errors import Forbidden, Invalid, NotFound
from okl.lessons.ids import lesson_number
from okl.lessons.listing import LessonFilter, conditions
from okl.lessons.tables import Lesson, Source
from okl.repos.tables import Repo
from okl.reviews.tables import Comment, Pull
from okl.store.session import Db


@dataclass(frozen=True)
class Call:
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
    run: Callable[[Call], str]
    usage: str
    summary: str


OFFERS: dict[str, Offer] = {}


def command(usage: str, summary: str) -> Callable[[Callable[[Call], str]], Callable[[Call], str]]:
    """The first word of `usage` is its name, one of the parser's NAMES. The function returns the answer."""

    def register(run: Callable[[Call], str]) -> Callable[[Call], str]:
        OFFERS[usage.split()[0]] = Offer(run, usage, summary)
        return run

    return register
