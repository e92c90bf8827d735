"""Show the reader lessons with their sources, and merge, split, word and scope them as it says."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from sqlalchemy import select

from okl.engine.lessons.validation import revision_of
from okl.engine.lessons.values import LIVE
from okl.engine.reader.questions import Question
from okl.engine.reader.threads import clip, own_words
from okl.engine.reader.tidying import ShownLesson, ShownSource, tidied_in, tidy_question
from okl.learn.reader.listing import FEWEST_LINES, listed_lessons, text_of
from okl.learn.reader.regrouping import merge_and_word, supersede
from okl.learn.reader.waiting import is_tidiable, untidy_lessons
from okl.platform.store.session import Db, chunks
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.links import links_of
from okl.records.lessons.readings import reading_of
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Comment, Pull

# A source takes about a third of the room of a thread, and a listed lesson an eighth.
_SOURCES_PER_THREAD, _LINES_PER_THREAD = 3, 8
_MOST_SOURCES, _SOURCES_IN_FULL, _LONGEST_WORDS = 40, 4, 240

_HAS_MERGED_WORDS = Lesson.released | (Pull.state == "merged")


class Listed(Struct, array_like=True):
    id: int
    state: str  # a digest of what an answer about it relies on
    sources: list[int]  # those shown


class Subject(Struct):
    lessons: list[Listed]

    @property
    def size(self) -> int:
        return sum(bool(each.sources) for each in self.lessons)


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    untidy = (
        untidy_lessons()
        .where(Lesson.repo_id == repo.id)
        .order_by(Lesson.seen.desc(), Lesson.title, Lesson.id)
    )
    room, due = _SOURCES_PER_THREAD * size, list[Lesson]()
    for lesson in db.scalars(untidy.limit(room if size > 1 else 1)).all():
        if room > 0:
            due.append(lesson)
            room -= min(lesson.seen, _MOST_SOURCES)
    if not due:
        return None
    rest = (
        Lesson.id.not_in([each.id for each in due])
        & (Lesson.state.in_(LIVE) | is_tidiable())
        & _HAS_MERGED_WORDS
    )
    lines = min(_LINES_PER_THREAD * size, max(FEWEST_LINES, _LINES_PER_THREAD * len(due)))
    others = listed_lessons(db, repo.id, rest, list(map(text_of, due)), lines)
    rivals = [
        other
        for each in due
        for kind, other in links_of(db, each)
        if kind == "conflict" and other.state in LIVE
    ]
    lessons = list(dict.fromkeys([*due, *others, *rivals]))
    sources = _merged_sources(db, lessons)
    listed = [
        Listed(
            each.id,
            _state(each),
            [s.id for s in sources[each.id] if s.worded_by in ("read", "tidy")][-_MOST_SOURCES:]
            if position < len(due)
            else [],
        )
        for position, each in enumerate(lessons)
    ]
    for lesson, each in zip(due, listed, strict=False):
        if not each.sources:  # only an open pull request's thread was read
            lesson.tidied_seen = lesson.seen
    if not any(each.sources for each in listed):
        return prepare(db, repo, size)
    shown = [
        _shown(db, lesson, sources[lesson.id], each.sources)
        for lesson, each in zip(lessons, listed, strict=True)
    ]
    return tidy_question(shown), Subject(listed)


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Raises BadAnswer before it changes anything."""
    stored = {
        each.id: each
        for each in db.scalars(select(Lesson).where(Lesson.id.in_([s.id for s in subject.lessons])))
    }
    unchanged = {
        position: (stored[each.id], each.sources)
        for position, each in enumerate(subject.lessons)
        if each.id in stored and _state(stored[each.id]) == each.state
    }
    sources = _merged_sources(db, [lesson for lesson, _ in unchanged.values()])
    shown: list[ShownLesson | None] = [None] * len(subject.lessons)
    for position, (lesson, ids) in unchanged.items():
        if set(ids) <= {each.id for each in sources[lesson.id]}:
            shown[position] = _shown(db, lesson, sources[lesson.id], ids)
    entries = tidied_in(answer, shown)
    for position, (lesson, ids) in unchanged.items():
        if ids and shown[position]:
            lesson.tidied_seen = lesson.seen
    survivors = {position: lesson for position, (lesson, _) in unchanged.items()}
    for entry in entries:
        members = [unchanged[position][0] for position in entry.lessons]
        strays = [
            [db.get_one(Source, unchanged[at][1][turn]) for at, turn in group] for group in entry.strays
        ]
        all_seen = all(unchanged[at][1] or unchanged[at][0].seen <= 1 for at in entry.lessons)
        before = [each.seen for each in members]
        survivor = merge_and_word(db, members, strays, entry)
        survivors |= dict.fromkeys(entry.lessons, survivor)
        # Sources that the reader has not seen beside the rest get another look. Where a person keeps
        # the lessons apart nothing has moved, and the same question would come back for ever.
        moved = before != [each.seen for each in members]
        survivor.tidied_seen = 0 if moved and not all_seen else survivor.seen
    for entry in entries:
        for older in entry.reverses:
            supersede(db, survivors[older], survivors[entry.lessons[0]])


def give_up(db: Db, subject: Subject) -> None:
    for each in subject.lessons:
        if each.sources and (lesson := db.get(Lesson, each.id)):
            lesson.tidied_seen = lesson.seen


def _state(lesson: Lesson) -> str:
    return f"{lesson.state} {lesson.seen} {revision_of(lesson.draft)}"


def _merged_sources(db: Db, lessons: Sequence[Lesson]) -> defaultdict[int | None, list[Source]]:
    """By lesson, oldest first. An unmerged thread never rewords a lesson that others see."""
    found = defaultdict(list)
    merged = (
        select(Source)
        .join(Pull, ON_ITS_PULL)
        .where(Pull.state == "merged", Source.trusted, ~Source.withdrawn)
    )
    for some in chunks([each.id for each in lessons]):
        for source in db.scalars(
            merged.where(Source.lesson_id.in_(some)).order_by(Source.created_at, Source.key)
        ):
            found[source.lesson_id].append(source)
    return found


def _shown(db: Db, lesson: Lesson, sources: list[Source], shown_ids: list[int]) -> ShownLesson:
    by_id = {source.id: source for source in sources}
    return ShownLesson(
        title=lesson.title,
        reason=clip(lesson.body, _LONGEST_WORDS),
        last_pr=(sources[-1].pr or 0) if sources else 0,
        files=tuple(file for source in sources if (file := _file_of(source))),
        sources=tuple(
            _shown_source(db, by_id[each], in_full=each in shown_ids[-_SOURCES_IN_FULL:])
            for each in shown_ids
        ),
    )


def _shown_source(db: Db, source: Source, in_full: bool) -> ShownSource:
    reading = reading_of(source)
    draft, words = (reading and reading.draft) or source.draft, reading.quote if reading else ""
    if reading and in_full:
        quoted = select(Comment.body).filter_by(
            repo_id=source.repo_id, kind=source.kind, github_id=reading.comment_id
        )
        words = clip(own_words(db.scalar(quoted) or words), _LONGEST_WORDS)
    return ShownSource(_file_of(source), draft.title if draft else "", words)


def _file_of(source: Source) -> str:
    return str(((source.wording or {}).get("example") or {}).get("path", ""))
