"""Put a batch of unread threads to the reader, and file what it says of each."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import ColumnElement, select

from okl.engine.lessons.values import LIVE
from okl.engine.reader.questions import Question
from okl.engine.reader.reading import MOST_POINTS, Place, outcomes_in, read_question
from okl.engine.reader.threads import ShownThread, clip
from okl.learn.reader.filing import file_thread, is_held
from okl.learn.reader.listing import FEWEST_LINES, LINES_PER_THREAD, listed_lessons
from okl.learn.reader.waiting import unread_threads
from okl.learn.threads.further import further_point, further_points, withdraw_point
from okl.learn.threads.pipeline import ThreadLearned
from okl.learn.threads.showing import show
from okl.platform.events import emit
from okl.platform.jobs.queue import bring_forward
from okl.platform.store.session import Db
from okl.records.detectors.changes import DRAFT
from okl.records.lessons.people import IS_DECIDED
from okl.records.lessons.tables import BY_THE_READER, Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import Conversation, ThreadKey, read_conversations
from okl.records.reviews.tables import Pull

_LONGEST_LINE = 200


class Subject(Struct):
    threads: list[tuple[int, str]]  # each source, with the digest of what was shown
    lessons: list[int]

    @property
    def size(self) -> int:
        return len(self.threads)


class _Shown(NamedTuple):
    source: Source
    conversation: Conversation
    thread: ShownThread


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    """Merged threads share a question. An open pull request's code may be anyone's, so it gets its own."""
    unread = unread_threads().where(Source.repo_id == repo.id).order_by(Source.created_at, Source.comment_id)
    batch: list[tuple[Source, ShownThread]] = []
    while not batch:
        sources, open_pr = db.scalars(unread.where(Pull.state == "merged").limit(size)).all(), None
        if not sources:
            if (first := db.scalar(unread.limit(1))) is None:
                bring_forward(db, DRAFT)
                return None
            sources, open_pr = db.scalars(unread.where(Source.pr == first.pr).limit(size)).all(), first.pr
        shown = _shown(db, sources)
        for source in sources:
            if source.id in shown:
                batch.append((source, shown[source.id].thread))
            else:
                source.unread = False
    threads = [thread for _, thread in batch]
    queries = [f"{thread.teaching_text}\n{thread.code[-200:]}" for thread in threads]
    room = max(LINES_PER_THREAD * len(batch), min(FEWEST_LINES, LINES_PER_THREAD * size))
    lessons = listed_lessons(db, repo.id, _may_be_listed(open_pr), queries, room)
    question = read_question(
        list(map(_line, lessons)), threads, [source.read_failures for source, _ in batch]
    )
    return question, Subject(
        [(source.id, thread.digest) for source, thread in batch], [each.id for each in lessons]
    )


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Raises BadAnswer before it changes anything."""
    known = {each.id: each for each in db.scalars(select(Lesson).where(Lesson.id.in_(subject.lessons)))}
    lessons = [known.get(lesson_id) for lesson_id in subject.lessons]
    sources = db.scalars(select(Source).where(Source.id.in_(list(dict(subject.threads))))).all()
    shown, further = _shown(db, sources), further_points(db, repo, sources)
    batch = [
        now if (now := shown.get(source_id)) and now.thread.digest == digest else None
        for source_id, digest in subject.threads
    ]
    titles = [clip(each.title, _LONGEST_LINE) if each else "" for each in lessons]
    outcomes = outcomes_in(answer, titles, [each.thread if each else None for each in batch])
    filed: dict[Place | None, Lesson | None] = {}
    for position, found in enumerate(batch):
        if found is None:
            continue
        source, conversation, thread = found
        if (position, 0) not in outcomes:
            source.read_failures += 1
            continue
        source.digest, left_over = thread.digest, further[source]
        for turn in range(MOST_POINTS):
            if outcome := outcomes.get((position, turn)):
                same = (
                    filed.get(outcome.same_point)
                    if outcome.same_lesson is None
                    else lessons[outcome.same_lesson]
                )
                reverses = None if outcome.reverses is None else lessons[outcome.reverses]
                carrier = further_point(db, repo, source, turn) if turn else source
                filed[position, turn] = file_thread(db, carrier, conversation, outcome, same, reverses)
                left_over = [each for each in left_over if each is not carrier]
        for each in left_over:
            if not is_held(db, each):
                withdraw_point(db, each)
        if source.live:
            emit(db, ThreadLearned(repo, source, conversation))


def give_up(db: Db, subject: Subject) -> None:
    for source_id, _ in subject.threads:
        if source := db.get(Source, source_id):
            source.read_failures += 1


def _may_be_listed(open_pr: int | None) -> ColumnElement[bool]:
    """Words from one unmerged pull request are shown to no other. The built-in path's wait to be read."""
    its_own = (Pull.state == "merged") | (Source.pr == (open_pr or 0))
    was_read = Source.worded_by.in_(BY_THE_READER) & Source.trusted & ~Source.withdrawn & its_own
    settled = (Lesson.released | (Lesson.trusted & its_own)) & (
        IS_DECIDED | ~Source.unread | (Source.kind == "proposal")
    )
    merged_away = (Lesson.replaced_by.is_not(None)) & (Lesson.seen == 0)
    return (was_read | settled) & ~merged_away


def _line(lesson: Lesson) -> str:
    in_play = lesson.state in (*LIVE, "quarantined") or lesson.void
    return clip(lesson.title, _LONGEST_LINE) + ("" if in_play else " [dropped]")


def _shown(db: Db, sources: Sequence[Source]) -> dict[int, _Shown]:
    """By id, those that have something to read."""
    keyed = {ThreadKey(each.repo_id, each.kind, int(each.key)): each for each in sources}
    return {
        keyed[key].id: _Shown(keyed[key], conversation, thread)
        for key, conversation in read_conversations(db, keyed).items()
        if (thread := show(conversation))
    }
