"""File one thread as the reader said, as far as people's decisions allow."""

from msgspec.structs import replace
from sqlalchemy import select

from okl.base.json import as_json
from okl.engine.lessons.values import LIVE, Draft, Example
from okl.engine.reader.reading import Outcome
from okl.engine.threads.examples import example_of
from okl.learn.reader.waiting import IS_THREAD
from okl.learn.threads.neighbours import store_point
from okl.learn.threads.showing import basis_of
from okl.platform.store.session import Db
from okl.records.lessons.curation import merge
from okl.records.lessons.history import OKL
from okl.records.lessons.links import suspect
from okl.records.lessons.people import has_action, has_approved_words, is_decided, is_spoken_for
from okl.records.lessons.readings import Reading, untidy
from okl.records.lessons.sources import attach, new_lesson, weigh_source
from okl.records.lessons.tables import Lesson, Source
from okl.records.reviews.conversation import Conversation
from okl.records.reviews.tables import Comment

_CONFIDENCE = {"rule": 0.9, "minor": 0.5}


def file_thread(
    db: Db,
    source: Source,
    conversation: Conversation,
    outcome: Outcome,
    same: Lesson | None,
    reverses: Lesson | None,
) -> Lesson | None:
    """Returns the lesson that the thread's point now belongs to."""
    current = db.get(Lesson, source.lesson_id) if source.lesson_id else None
    is_lead, held = current is not None and current.lead_source_id == source.id, is_held(db, source)
    reading = Reading(digest=source.digest, basis=basis_of(conversation, outcome.comment_id))
    source.unread, source.read_failures, source.reading = False, 0, as_json(reading)
    if outcome.draft is None:
        if not (
            held or conversation.remembered() or (outcome.kind == "nothing" and is_spoken_for(db, source))
        ):
            _file_as_nothing(db, source, current, outcome)
        return None
    speaker = next(each for each in conversation.comments if each.github_id == outcome.comment_id)
    draft = replace(outcome.draft, example=_example(conversation, speaker))
    source.reading = as_json(replace(reading, comment_id=speaker.github_id, quote=outcome.quote, draft=draft))
    if not (current and is_lead and has_approved_words(db, current)):
        _take_words(source, speaker, draft, outcome, keep=held or conversation.remembered() is not None)
    weigh_source(db, source)
    same = _successor(db, same)
    if current and (held or (same is None and not _is_shared_with_others(db, source))):
        lesson = current
    else:
        lesson = (
            same
            if same and not has_action(db, source)
            else new_lesson(db, source.repo_id, conversation.key.kind)
        )
    _move(db, source, current, lesson)
    if same and same is not lesson:
        suspect(db, lesson.id, same.id, "similar")
    if reverses and reverses is not lesson:
        suspect(db, lesson.id, reverses.id, "conflict")
        lesson.compared = False  # grouping, which sees no diff, decides
    return lesson


def is_held(db: Db, source: Source) -> bool:
    """What a person decided of a lesson, they decided of the thread that worded it."""
    lesson = db.get(Lesson, source.lesson_id) if source.lesson_id else None
    return lesson is not None and (
        source.pinned
        or has_action(db, source)
        or (lesson.lead_source_id == source.id and is_decided(db, lesson))
    )


def _take_words(source: Source, speaker: Comment, draft: Draft, outcome: Outcome, keep: bool) -> None:
    if source.worded_by != "tidy":
        source.draft, source.worded_by = draft, "read"
    source.author, source.vouched, source.withdrawn = speaker.author, True, False
    source.chosen = "keep" if keep or outcome.kind == "rule" else "unsure"
    source.confidence = _CONFIDENCE[outcome.kind]


def _file_as_nothing(db: Db, source: Source, current: Lesson | None, outcome: Outcome) -> None:
    """Where the built-in path saw a plain rule and the reader none, a maintainer gets to look."""
    disputed = outcome.kind == "nothing" and source.chosen == "keep" and not source.worded_by
    untidy(source)
    source.chosen, source.worded_by = "unsure" if disputed else "skip", ""
    source.withdrawn = outcome.kind == "refused"
    store_point(db, source, None)
    weigh_source(db, source)
    attach(db, source, current if current and _is_alone(db, source) else None)


def _move(db: Db, source: Source, current: Lesson | None, lesson: Lesson) -> None:
    """A lesson that was in use and is left empty points to its successor, so that its id keeps leading somewhere."""
    if current and current is not lesson:
        untidy(source)
        if current.state in LIVE and lesson.state != "retired" and _is_alone(db, source):
            merge(db, current, lesson, OKL)
            return
    attach(db, source, lesson)


def _is_alone(db: Db, source: Source) -> bool:
    others = select(Source.id).where(Source.lesson_id == source.lesson_id, Source.id != source.id)
    return db.scalar(others.limit(1)) is None


def _is_shared_with_others(db: Db, source: Source) -> bool:
    """Its lesson is by now another thread's too, or a person's."""
    settled = select(Source.id).where(Source.lesson_id == source.lesson_id, Source.id != source.id)
    return db.scalar(settled.where(~IS_THREAD | (Source.worded_by != "")).limit(1)) is not None


def _successor(db: Db, lesson: Lesson | None) -> Lesson | None:
    """It may have been merged into another while the question was out."""
    passed = set[int]()
    while lesson and lesson.replaced_by and not lesson.seen and lesson.id not in passed:
        passed.add(lesson.id)
        lesson = db.get(Lesson, lesson.replaced_by)
    return lesson


def _example(conversation: Conversation, speaker: Comment) -> Example | None:
    """Only the teacher's own suggestion is shown as the remedy: another's may be the one that they refused."""
    thread = conversation.thread()
    theirs = tuple(each for each in thread.remarks if each.author == speaker.author) if thread else ()
    return example_of(replace(thread, remarks=theirs)) if thread else None
