"""Threads in, lessons out: read, distil, match, decide."""

from dataclasses import dataclass
from itertools import groupby

from okl.base.json import as_json
from okl.learn.threads.distil import Teaching, distil
from okl.learn.threads.further import further_points, withdraw_point
from okl.learn.threads.placement import learn_from
from okl.learn.threads.showing import show, still_holds
from okl.platform.events import emit
from okl.platform.jobs.queue import enqueue
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.erasure import was_erased
from okl.records.lessons.people import has_approved_words
from okl.records.lessons.readings import Reading, reading_of
from okl.records.lessons.sources import find_sources, new_source, source_changed
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import Conversation, ThreadKey, read_conversations

LEARN_THREAD = "learning.thread"


@dataclass(frozen=True)
class ThreadLearned:
    """A thread was read again, and its source is up to date. It may well have no lesson."""

    repo: Repo
    source: Source
    conversation: Conversation


def relearn(db: Db, key: ThreadKey, priority: int | None = None) -> None:
    enqueue(db, LEARN_THREAD, key, priority=priority)


def learn_threads(service: Service, keys: list[ThreadKey]) -> None:
    with service.read() as db:
        conversations = read_conversations(db, keys)
    teachings = {key: distil(conversation) for key, conversation in conversations.items()}
    for (repo_id, kind), group in groupby(conversations.values(), lambda each: each.key[:2]):
        with service.write() as db:
            repo = lock_repo(db, repo_id)
            # Erasing someone while their thread was distilled has asked for it to be learned again.
            threads = [each for each in group if not _has_erased_writer(db, each)]
            known, learned = find_sources(db, repo, kind, [each.key.thread_id for each in threads]), []
            further = further_points(db, repo, [source for source in known.values() if source.reading])
            for each in threads:
                source = known.get(str(each.key.thread_id)) or new_source(db, repo, kind, each.key.thread_id)
                _save(db, source, further.get(source, []), each, teachings[each.key])
                learned.append(ThreadLearned(repo, source, each))
            db.flush()
            for event in learned:
                emit(db, event)


def _has_erased_writer(db: Db, conversation: Conversation) -> bool:
    return any(was_erased(db, {"login": each.author}, each.created_at) for each in conversation.comments)


def _save(
    db: Db, source: Source, further: list[Source], conversation: Conversation, teaching: Teaching
) -> None:
    key, first = conversation.key, conversation.root or conversation.comments[0]
    source.pr, source.comment_id, source.url = conversation.pull.number, key.thread_id, first.url
    source.created_at, source.live = first.created_at, first.live
    reading = _note_what_is_unread(source, conversation)
    for point in further:
        if not (reading and (own := reading_of(point)) and still_holds(own, conversation)):
            withdraw_point(db, point)
    if reading is None:
        _save_teaching(db, source, conversation, teaching)
    elif source.unread and teaching.withdrawn != source.withdrawn:
        # A reply that plainly takes the point back does not wait for the reader.
        source.withdrawn = teaching.withdrawn
        source_changed(db, source)


def _note_what_is_unread(source: Source, conversation: Conversation) -> Reading | None:
    """Returns the reading that still stands."""
    shown, reading = show(conversation), reading_of(source)
    if reading and not (shown and still_holds(reading, conversation)):
        reading = source.reading = None
    if (digest := shown.digest if shown else "") != source.digest:
        source.digest, source.read_failures = digest, 0
    source.unread = shown is not None and (reading is None or reading.digest != digest)
    return reading


def _save_teaching(db: Db, source: Source, conversation: Conversation, teaching: Teaching) -> None:
    remembered = conversation.remembered()
    dictated = remembered[0] if remembered and remembered[1] else None
    speaker = dictated or conversation.root or conversation.comments[0]
    before = _placement_inputs(source)
    if source.revised_at == speaker.revised_at and not dictated and _words_an_approved_lesson(db, source):
        # A maintainer has judged these very words, so judging them again can change nothing.
        source.vouched, source.withdrawn = conversation.trusts(speaker), teaching.withdrawn
        source_changed(db, source)
        return
    source.author, source.revised_at = speaker.author, speaker.revised_at
    source.vouched, source.withdrawn = conversation.trusts(speaker), teaching.withdrawn
    source.wording, source.worded_by = as_json(teaching.draft), "person" if dictated else ""
    source.chosen, source.confidence = teaching.verdict, teaching.confidence
    # Most replies change nothing that matching looks at.
    if _placement_inputs(source) != before or (source.point is None) != (teaching.point is None):
        learn_from(db, source, teaching.point)
    else:
        source_changed(db, source)


def _words_an_approved_lesson(db: Db, source: Source) -> bool:
    has_built_in_words = source.point is not None and not source.worded_by  # an erasure clears the point
    lesson = db.get(Lesson, source.lesson_id) if source.lesson_id and has_built_in_words else None
    return lesson is not None and lesson.lead_source_id == source.id and has_approved_words(db, lesson)


def _placement_inputs(source: Source) -> tuple[object, ...]:
    return source.wording, source.chosen, source.withdrawn
