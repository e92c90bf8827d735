"""Carry out a thread's new commands, each once."""

from dataclasses import dataclass

import msgspec
from sqlalchemy import select

from okl.base.errors import OklError
from okl.engine.commands.parser import MOST_COMMANDS, TOO_MANY, Command, nearest
from okl.learn.commands.call import OFFERS, CommandCall
from okl.learn.threads.pipeline import ThreadLearned
from okl.platform.events import emit
from okl.platform.store.session import Db
from okl.records.lessons.signals import remove_signals
from okl.records.lessons.tables import Signal, Source
from okl.records.repos.tables import Repo
from okl.records.repos.trust import fresh_enough_to_command, standing_of
from okl.records.reviews.tables import Comment, Pull
from okl.remote.github.connection import link_of


@dataclass(frozen=True)
class CommandAnswered:
    """`text` is Markdown that may quote lessons, so whoever posts it must make it harmless first."""

    repo: Repo
    pull: Pull
    comment: Comment
    source: Source
    commands: list[Command]
    text: str


def run_commands(db: Db, event: ThreadLearned) -> None:
    repo, source, conversation = event.repo, event.source, event.conversation
    for seen in conversation.comments:
        standing = conversation.standings[seen.id]
        if seen.commands_done or standing == "unknown":
            continue
        if seen.live and not fresh_enough_to_command(db, repo, seen.person, seen.revised_at):
            continue  # GitHub is being asked, and its answer brings us back here
        if standing != standing_of(db, repo, seen.person):
            continue  # that answer came after the thread was read
        comment, pull = db.get_one(Comment, seen.id), conversation.pull
        if comment.commands_done or (comment.revision, comment.deleted) != (seen.revision, seen.deleted):
            continue  # it changed since it was read, so this job will run again
        comment.commands_done = True
        prefix = f"command:{comment.id}:"
        earlier = select(Signal.key).where(Signal.repo_id == repo.id, Signal.key.startswith(prefix))
        remove_signals(db, repo.id, db.scalars(earlier).all())
        if standing == "stranger" or comment.deleted:
            continue
        commands = msgspec.convert(comment.commands or [], list[Command])
        # In history from before okl followed the repository, an id may be another store's.
        link = link_of(db, repo.id)
        has_our_ids = comment.live or (link is not None and comment.created_at >= link.linked_at)
        calls = [
            CommandCall(
                db, repo, pull, comment, source, command, standing == "maintainer", f"{prefix}{position}"
            )
            for position, command in enumerate(commands)
            if has_our_ids or command.lesson is None
        ]
        if calls:
            text = "\n\n".join(_answer(call) for call in calls)
            emit(db, CommandAnswered(repo, pull, comment, source, commands, text))


def _answer(call: CommandCall) -> str:
    if call.command.name == TOO_MANY:
        return f"A comment can hold {MOST_COMMANDS} commands, so the rest were not run. Post them in another."
    if (offer := OFFERS.get(call.command.name)) is None:
        guess = nearest(call.command.name)
        hint = f"Did you mean `/okl {guess}`?" if guess else "`/okl help` lists the commands."
        return f"That is not a command, so nothing changed. {hint}"
    try:
        return offer.run(call)
    except OklError as error:
        return str(error)
