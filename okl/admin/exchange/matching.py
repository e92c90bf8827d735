"""Find the lesson, if there is one, that each row of a file speaks of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from okl.admin.exchange.tables import Imported
from okl.engine.exchange.rows import Row, is_edit
from okl.engine.exchange.titles import gist, squeezed
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import LIVE, Draft
from okl.platform.store.session import Db
from okl.records.followed.entries import Entry
from okl.records.followed.planning import known_entries
from okl.records.lessons.tables import Lesson

# In a preview, the id of a lesson that an earlier row will add.
COMING = -1
_MOST_COMPARISONS = 250_000


@dataclass(slots=True)
class Known:
    id: int
    title: str
    body: str
    paths: list[str]
    language: str | None
    state: str
    is_learned: bool = False
    is_edited: bool = False


class Rulebook:
    """A repository's lessons by their words, kept current through one import."""

    def __init__(self, db: Db, repo_id: int) -> None:
        self._db, self._repo_id = db, repo_id
        words = Lesson.id, Lesson.title, Lesson.body, Lesson.paths, Lesson.language, Lesson.state
        rows = db.execute(
            select(*words, Lesson.recorded_by, Lesson.edited).where(
                Lesson.repo_id == repo_id,
                (Lesson.released & ~Lesson.void) | Lesson.recorded_by.is_not(None),
            )
        )
        self.lessons: dict[int, Known] = {}
        self._by_words: dict[str, list[Known]] = {}
        for number, title, body, paths, language, state, recorder, edited in rows:
            self._add(Known(number, title, body, paths, language, state, recorder is None, bool(edited)))
        self._by_label = {lesson_label(number): each for number, each in self.lessons.items()}

    def note(self, number: int, draft: Draft) -> None:
        self._add(Known(number, draft.title, draft.body, list(draft.paths), draft.language, "active"))

    def _add(self, known: Known) -> None:
        self.lessons[known.id] = known
        for words in {gist(known.title), squeezed(known.body) if known.is_learned else ""} - {""}:
            self._by_words.setdefault(words, []).append(known)

    def labelled(self, label: str) -> Known | None:
        return self._by_label.get(label)

    def twin(self, wordings: Sequence[str], draft: Draft) -> Known | None:
        """A learned lesson's scope is a guess from where it came up, so a rule for everywhere matches it too."""
        scope = sorted(draft.paths), draft.language
        found = [
            each
            for words in wordings
            for each in self._by_words.get(words, ())
            if (each.id == COMING or self.lessons[each.id] is each)
            and ((sorted(each.paths), each.language) == scope or (each.is_learned and not draft.paths))
        ]
        return max(found, key=lambda each: each.state in LIVE, default=None)

    def from_before_following(self, name: str) -> list[Known]:
        """What an okl that did not yet follow files made of this one."""
        rows = select(Imported.lesson_id).where(
            Imported.repo_id == self._repo_id, Imported.place.startswith(f"{name}, ", autoescape=True)
        )
        return [self.lessons[number] for number in sorted(self._db.scalars(rows)) if number in self.lessons]

    def entries(self, name: str, rows: Sequence[Row]) -> list[Entry]:
        stored, keys = known_entries(self._db, self._repo_id, name), {row.key for row in rows}
        left = [each for key, each in stored.items() if key not in keys and not (each.gone or each.confirms)]
        free = {
            each.lesson_id: self.lessons[each.lesson_id] for each in left if each.lesson_id in self.lessons
        }
        older = {each.id: _bare(f"{each.title} {each.body}") for each in self.from_before_following(name)}
        compares = len(free) * len(keys - stored.keys()) <= _MOST_COMPARISONS
        found = []
        for row in rows:
            last, lesson = stored.get(row.key), self.labelled(row.same_as)
            if last and not lesson:
                number, confirms = last.lesson_id, last.confirms
            elif before := None if lesson else self.lessons.get(_older_form(row, older) or 0):
                del older[before.id]
                # With no record of what the file said then, a person's later decisions are not touched at all.
                number, confirms = before.id, before.is_edited or before.state != "active"
            else:
                lesson = lesson or self.twin(row.wordings, row.draft)
                if lesson is None and compares:
                    lesson = next(
                        (each for each in free.values() if is_edit(each.title, row.draft.title)), None
                    )
                number = lesson.id if lesson else 0
                is_own = free.pop(number, None) or (last and last.lesson_id == number and not last.confirms)
                confirms = lesson is not None and not is_own
            place = row.passage.place
            found.append(
                Entry(key=row.key, draft=row.draft, lesson_id=number or None, confirms=confirms, place=place)
            )
        return found


def _older_form(row: Row, older: dict[int, str]) -> int | None:
    """That okl reworded titles and kept the passage in the body, with other spacing and markup."""
    words = _bare(row.passage.words or row.draft.title) if older else ""
    if not words.strip():
        return None
    return next((number for number, each in older.items() if words in each), None)


def _bare(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", squeezed(text)), ""])
