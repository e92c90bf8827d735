"""Show the reader lessons with their sources, and split, word and scope them as it says."""

from msgspec import Struct
from sqlalchemy import bindparam, select

from okl.engine.reader.questions import Question
from okl.engine.reader.threads import clip, own_words
from okl.engine.reader.tidying import ShownLesson, ShownSource, tidied_in, tidy_question
from okl.learn.reader.listing import digest_of, merged_sources
from okl.learn.reader.regrouping import keeps_its_words, split_and_word
from okl.learn.reader.waiting import untidy_lessons
from okl.platform.store.session import Db
from okl.records.lessons.readings import reading_of
from okl.records.lessons.tables import BY_THE_READER, Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment

_SOURCES_PER_THREAD = 3  # a source takes about a third of the room of a thread
_MOST_SOURCES, _SOURCES_IN_FULL, _LONGEST_WORDS = 40, 4, 240
_LESSONS_AT_ONCE, _LOADED_AT_ONCE = 300, 20
_QUOTED = select(Comment.body).filter_by(
    repo_id=bindparam("repo"), kind=bindparam("kind"), github_id=bindparam("id")
)


class Listed(Struct, array_like=True):
    id: int
    digest: str
    sources: list[int]  # those shown


class Subject(Struct):
    lessons: list[Listed]

    @property
    def size(self) -> int:
        return len(self.lessons)


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    untidy = untidy_lessons().where(Lesson.repo_id == repo.id)
    untidy = untidy.order_by(Lesson.seen.desc(), Lesson.title, Lesson.id).limit(_LESSONS_AT_ONCE)
    room, listed, shown = _SOURCES_PER_THREAD * size if size > 1 else 1, list[Listed](), []
    while not listed and (due := db.scalars(untidy).all()):
        sources: dict[int | None, list[Source]] = {}
        for position, lesson in enumerate(due):
            if room <= 0:
                break
            if position % _LOADED_AT_ONCE == 0:
                sources = merged_sources(db, due[position : position + _LOADED_AT_ONCE])
            ids = [s.id for s in sources[lesson.id] if s.worded_by in BY_THE_READER][-_MOST_SOURCES:]
            if not ids or len(ids) == lesson.seen == 1:  # one thread is worded already
                lesson.tidied_seen = lesson.seen
            else:
                room -= len(ids)
                listed.append(Listed(lesson.id, digest_of(lesson), ids))
                shown.append(_shown(db, lesson, sources[lesson.id], ids))
    return (tidy_question(shown), Subject(listed)) if listed else None


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Raises BadAnswer before it changes anything."""
    asked = select(Lesson).where(Lesson.id.in_([each.id for each in subject.lessons]))
    stored = {each.id: each for each in db.scalars(asked)}
    sources = merged_sources(db, list(stored.values()))
    shown = [
        _shown(db, lesson, sources[each.id], each.sources)
        if (lesson := stored.get(each.id))
        and digest_of(lesson) == each.digest
        and set(each.sources) <= {source.id for source in sources[each.id]}
        else None
        for each in subject.lessons
    ]
    entries = tidied_in(answer, shown)
    for position, each in enumerate(subject.lessons):
        if entry := entries.get(position):
            strays = [[db.get_one(Source, each.sources[turn]) for turn in group] for group in entry.strays]
            split_and_word(db, stored[each.id], strays, entry)
        if shown[position]:
            stored[each.id].tidied_seen = stored[each.id].seen


def give_up(db: Db, subject: Subject) -> None:
    for each in subject.lessons:
        if lesson := db.get(Lesson, each.id):
            lesson.tidied_seen = lesson.seen


def _shown(db: Db, lesson: Lesson, sources: list[Source], shown_ids: list[int]) -> ShownLesson:
    by_id = {source.id: source for source in sources}
    return ShownLesson(
        title=lesson.title,
        reason=clip(lesson.body, _LONGEST_WORDS),
        files=tuple(file for source in sources if (file := _file_of(source))),
        sources=tuple(
            _shown_source(db, by_id[each], in_full=each in shown_ids[-_SOURCES_IN_FULL:])
            for each in shown_ids
        ),
        is_fixed="title" in lesson.edited or keeps_its_words(db, lesson),
    )


def _shown_source(db: Db, source: Source, in_full: bool) -> ShownSource:
    reading = reading_of(source)
    draft, words = (reading and reading.draft) or source.draft, reading.quote if reading else ""
    if reading and in_full:
        quoted = db.scalar(_QUOTED, {"repo": source.repo_id, "kind": source.kind, "id": reading.comment_id})
        words = clip(own_words(quoted or words), _LONGEST_WORDS)
    return ShownSource(_file_of(source), draft.title if draft else "", words)


def _file_of(source: Source) -> str:
    return str(((source.wording or {}).get("example") or {}).get("path", ""))
