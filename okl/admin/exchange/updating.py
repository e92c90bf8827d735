"""Bring the lessons of one file in line with it, or show what that would do."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete

from okl.admin.exchange.matching import COMING, Known, Rulebook
from okl.admin.exchange.memory import Memory, keep_memory
from okl.admin.exchange.tables import Imported
from okl.engine.exchange.question import Reading, passage_id
from okl.engine.exchange.rows import Row, rows_of
from okl.engine.exchange.titles import digest
from okl.engine.exchange.values import ParsedFile, Previewed
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import LIVE, Draft
from okl.platform.store.session import Db
from okl.records.followed.entries import Entry, EntryChange
from okl.records.followed.following import follow
from okl.records.followed.planning import known_entries, plan
from okl.records.lessons.curation import retire
from okl.records.lessons.links import suspect
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo


@dataclass
class Update:
    """`repo` is None in a preview."""

    db: Db
    repo_id: int
    repo: Repo | None
    actor: str
    rulebook: Rulebook
    readings: Mapping[str, Reading]
    ticks: Mapping[str, bool]

    def file(self, name: str, parsed: ParsedFile, memory: Memory) -> list[Previewed]:
        rows = list(rows_of(parsed.lessons, {} if parsed.is_worded else self.readings))
        given = {row.key: self.ticks.get(digest(name, row.key), memory.ticks.get(row.key)) for row in rows}
        chosen = {key: tick for key, tick in given.items() if tick is not None}
        ticked = [row for row in rows if chosen.get(row.key, not row.doubt)]
        entries = self.rulebook.entries(name, ticked)
        spared = self._spared(name)
        changes = self._changes(name, entries, spared)
        shown = {
            row.key: self._shown(name, row, change) for row, change in zip(ticked, changes, strict=False)
        }
        found = [shown.get(row.key) or _unticked(name, row) for row in rows]
        found += self._retirements(name, changes, spared)
        if self.repo:
            self._relate(ticked, changes)
            ids = [passage_id(each) for each in parsed.lessons] if self.readings else []
            memory.readings = {each: self.readings[each] for each in ids if each in self.readings}
            memory.ticks = chosen
            doubted = [row.passage for row in rows if row.doubt and row.key not in chosen]
            memory.waiting = sum(passage_id(each) not in self.readings for each in doubted)
            keep_memory(self.db, self.repo, name, memory)
        return found

    def _spared(self, name: str) -> set[int]:
        """The lessons whose retirement was unticked. The file lets go of them."""
        known = (
            [each.lesson_id for each in known_entries(self.db, self.repo_id, name).values()]
            if self.ticks
            else []
        )
        known += [each.id for each in self.rulebook.from_before_following(name)]
        return {number for number in known if self.ticks.get(digest(name, number)) is False}

    def _changes(self, name: str, entries: list[Entry], spared: set[int]) -> list[EntryChange]:
        named = {entry.lesson_id for entry in entries}
        older = self.rulebook.from_before_following(name)
        lapsed = [
            each for each in older if each.id not in named and each.state == "active" and not each.is_edited
        ]
        if self.repo:
            changes = follow(self.db, self.repo, name, entries, self.actor, spared)
            for each in lapsed:
                if each.id not in spared:
                    lesson = self.db.get_one(Lesson, each.id)
                    retire(self.db, lesson, self.actor, "obsolete", f"{name} no longer gives it")
            for each in older:
                self.db.connection().execute(delete(Imported).filter_by(lesson_id=each.id))
        else:
            changes = plan(self.db, self.repo_id, name, entries)
        return changes + [EntryChange(key="", kind="retired", lesson_id=each.id) for each in lapsed]

    def _shown(self, name: str, row: Row, change: EntryChange) -> Previewed:
        """With the words that agents will see, which for a lesson that is here already are that lesson's."""
        known = self.rulebook.lessons.get(change.lesson_id or 0)
        is_coming = change.entry is not None and change.entry.lesson_id == COMING
        shown = _previewed(name, row.draft, row.passage.place)
        if known is None:
            shown.change, shown.new = ("same", False) if is_coming else ("new", True)
        else:
            kind = change.kind if change.kind != "released" else "same"
            is_activated = known.state == "candidate" or (known.state == "retired" and not known.is_learned)
            stays = not is_activated or row.passage.retirement
            shown.change = "same" if kind == "confirmed" and stays else kind
            shown.lesson = lesson_label(known.id)
            for field in {"title", "body", "paths", "language"} - set(change.fields):
                setattr(shown, field, getattr(known, field))
            if known.state not in LIVE and shown.change == "same":
                shown.why = f"It stays {known.state}."
        if shown.change != "same" and shown.change != "edited":
            shown.key = digest(name, row.key)
        if opposed := [label for label in row.contradicts if self.rulebook.labelled(label)]:
            shown.why = f"It seems to contradict {', '.join(opposed)}."
        if shown.change in ("new", "edited"):
            self.rulebook.note(change.lesson_id or COMING, row.draft)
        return shown

    def _retirements(self, name: str, changes: list[EntryChange], spared: set[int]) -> list[Previewed]:
        leaving = [
            self.rulebook.lessons.get(each.lesson_id or 0) for each in changes if each.kind == "retired"
        ]
        return [
            _retirement(name, each, each.id not in spared)
            for each in leaving
            if each and each.state != "retired"
        ]

    def _relate(self, rows: list[Row], changes: list[EntryChange]) -> None:
        """What a reader suspects of new lessons, and what a seed pack says of them."""
        pairs = [
            (row, change.lesson_id or 0, change.kind) for row, change in zip(rows, changes, strict=False)
        ]
        by_ref = {row.passage.ref: number for row, number, _ in pairs if row.passage.ref}
        for row, number, kind in pairs:
            opposed = [each.id for label in row.contradicts if (each := self.rulebook.labelled(label))]
            links = [(how, by_ref[other]) for how, other in row.passage.links if other in by_ref]
            for how, other in [*links, *(("conflict", each) for each in opposed)]:
                if kind != "same" and other != number:
                    suspect(self.db, number, other, "conflict" if how == "conflict" else "related")
        # A successor must not be retired yet, so those that name one go first.
        for row, number, kind in sorted(pairs, key=lambda each: each[0].passage.replaced_by is None):
            if (ending := row.passage.retirement) and kind == "new":
                successor = self.db.get(Lesson, by_ref.get(row.passage.replaced_by or "", 0))
                successor = successor if successor and successor.state != "retired" else None
                ending = "replaced" if successor else "obsolete" if ending == "replaced" else ending
                retire(
                    self.db,
                    self.db.get_one(Lesson, number),
                    self.actor,
                    ending,
                    "its seed pack says so",
                    successor,
                )


def _previewed(name: str, words: Draft | Known, place: str = "") -> Previewed:
    paths = list(words.paths)
    return Previewed(
        file=name,
        title=words.title,
        body=words.body,
        paths=paths,
        language=words.language,
        change="new",
        place=place,
    )


def _unticked(name: str, row: Row) -> Previewed:
    shown = _previewed(name, row.draft, row.passage.place)
    shown.key, shown.ticked, shown.why = digest(name, row.key), False, row.doubt or "It was unticked."
    return shown


def _retirement(name: str, lesson: Known, ticked: bool) -> Previewed:
    shown = _previewed(name, lesson)
    shown.change, shown.lesson, shown.why = "retired", lesson_label(lesson.id), "The file no longer gives it."
    shown.key, shown.ticked = digest(name, lesson.id), ticked
    return shown
