"""Have a reader read the passages that none has read before."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from sqlalchemy import select

from okl.admin.exchange.memory import memories
from okl.base.errors import Unavailable
from okl.engine.exchange.question import (
    PASSAGES_PER_QUESTION,
    Reading,
    import_question,
    passage_id,
    readings_in,
)
from okl.engine.exchange.rows import rows_of
from okl.engine.exchange.titles import digest
from okl.engine.exchange.values import Choices, Incoming, ParsedFile
from okl.engine.lessons.values import LIVE
from okl.engine.reader.questions import BadAnswer, Question
from okl.learn.reader.ask import paid_for
from okl.learn.reader.listing import listed_lessons
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.providers.settings import has_model, model_settings
from okl.records.followed.tables import FollowedEntry
from okl.records.lessons.tables import Lesson

Batch = Sequence[tuple[str, Incoming]]
# Someone waits for the preview, so a larger import is read a part at a time.
_MOST_QUESTIONS, _AT_ONCE, _LISTED_LESSONS = 8, 4, 400


@dataclass
class Read:
    readings: dict[str, Reading] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    questions: dict[str, Question] = field(default_factory=dict)  # those that are left for the caller
    notes: list[str] = field(default_factory=list)


def have_read(service: Service, repo_id: int, files: dict[str, ParsedFile], choices: Choices) -> Read:
    """Call it outside any transaction."""
    read, asks_own = Read(answers=dict(choices.answers)), choices.reader == "server" and has_model()
    with service.read() as db:
        for memory in memories(db, repo_id).values():
            read.readings |= memory.readings
        if not (asks_own or choices.answers or choices.reader == "caller"):
            return read
        batches = _batches(files, read)
        if asks_own or choices.reader == "caller":
            unasked = {key: batch for key, batch in batches.items() if key not in read.answers}
            read.questions = _questions(db, repo_id, files, unasked)
    if asks_own:
        _ask_own_reader(service, read)
    for key in batches.keys() & read.answers.keys():
        try:
            read.readings |= readings_in(read.answers[key], batches[key])
        except BadAnswer as error:
            read.notes.append(f"{error} Its passages keep their own words.")
    return read


def _batches(files: dict[str, ParsedFile], read: Read) -> dict[str, Batch]:
    unread = [
        (name, each)
        for name, file in files.items()
        for each in file.lessons
        if not file.is_worded and passage_id(each) not in read.readings
    ]
    unread = list({passage_id(each): (name, each) for name, each in unread}.values())
    most = _MOST_QUESTIONS * PASSAGES_PER_QUESTION
    if len(unread) > most:
        read.notes.append(
            f"The reader takes {most} passages at a time. Import again to have the next ones read."
        )
    batches = [
        unread[at : at + PASSAGES_PER_QUESTION] for at in range(0, len(unread[:most]), PASSAGES_PER_QUESTION)
    ]
    return {digest([passage_id(each) for _, each in batch]): batch for batch in batches}


def _questions(
    db: Db, repo_id: int, files: dict[str, ParsedFile], batches: dict[str, Batch]
) -> dict[str, Question]:
    """A passage's own lesson is not listed, or it would hide the learned one that says the same."""
    asked = {passage_id(each) for batch in batches.values() for _, each in batch}
    keys = [
        row.key
        for file in files.values()
        for row in rows_of(file.lessons, {})
        if passage_id(row.passage) in asked
    ]
    their_own = select(FollowedEntry.lesson_id).where(
        FollowedEntry.repo_id == repo_id, FollowedEntry.key.in_(keys), ~FollowedEntry.confirms
    )
    which = Lesson.state.in_(LIVE) & Lesson.trusted & Lesson.id.not_in(their_own)
    found = {}
    for key, batch in batches.items():
        lessons = listed_lessons(db, repo_id, which, [each.draft.title for _, each in batch], _LISTED_LESSONS)
        found[key] = import_question(batch, [f"{each.label}: {each.title}" for each in lessons])
    return found


def _ask_own_reader(service: Service, read: Read) -> None:
    questions, read.questions = read.questions, {}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        replies = {
            key: pool.submit(paid_for, service, model_settings(), each) for key, each in questions.items()
        }
    for key, reply in replies.items():
        try:
            read.answers[key] = reply.result().text
        except Unavailable as error:
            read.notes.append(f"{error} The unread passages keep their own words.")
