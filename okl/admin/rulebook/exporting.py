"""Write a repository's rulebook and ledger. The caller has checked the role, and holds the lock."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import func, select

from okl.admin.rulebook.entries import entry_of
from okl.admin.rulebook.following import follow_rulebook
from okl.admin.rulebook.matching import number_in
from okl.admin.rulebook.memory import Memory, remembering
from okl.admin.rulebook.rules import account_of, is_a_persons, rule_of
from okl.admin.rulebook.threads import thread_name
from okl.base.times import DAY
from okl.engine.lessons.ids import lesson_label
from okl.engine.lessons.values import LIVE
from okl.engine.rulebook.reading import digest_of
from okl.engine.rulebook.values import Account, Files, Ledger, Rulebook, WrittenRule
from okl.engine.rulebook.writing import write_ledger, write_rulebook
from okl.learn.reader.waiting import IS_THREAD
from okl.learn.threads.further import FURTHER
from okl.platform.store.session import Db
from okl.records.detectors.queries import current_detectors
from okl.records.detectors.tables import StoredDetector
from okl.records.followed.entries import digests
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.outdated import outdated_lessons
from okl.records.lessons.people import IS_DECIDED
from okl.records.lessons.signals import remove_signals
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.serve.briefing.entries import load

T = TypeVar("T")
_MOST_PENDING = 20


class Exported(Struct):
    files: Files
    rules: int
    blocking: int
    warning: int


def export_rulebook(db: Db, repo: Repo, committed: Files | None) -> Exported:
    """`committed` is the default branch's version, whose edits are taken in first."""
    book, ledger = follow_rulebook(db, repo, committed) if committed else (Rulebook(repo.name, {}), Ledger())
    with remembering(db, repo) as memory:
        export = _Export(db, repo, memory, book, ledger)
        export.add_live_lessons()
        export.add_dropped_lessons()
        text = write_rulebook(Rulebook(repo.name, _in_order(export.rules)))
        files = Files(text, write_ledger(export.new_ledger(digest_of(text))))
    live = Rulebook(repo.name, export.rules).live.values()
    levels = [rule.detector.level for rule in live if rule.detector]
    return Exported(files, len(live), levels.count("block"), levels.count("warn"))


class _Export:
    def __init__(self, db: Db, repo: Repo, memory: Memory, book: Rulebook, ledger: Ledger) -> None:
        self._db, self._repo, self._memory, self._book, self._ledger = db, repo, memory, book, ledger
        self._own = select(Lesson).where(Lesson.repo_id == repo.id, ~Lesson.void).order_by(Lesson.id)
        self._keys = {number: key for key, number in memory.lessons.items()}
        self._keys |= {memory.lessons[key]: key for key in book.rules if key in memory.lessons}
        merged = (
            select(Source).join(Pull, ON_ITS_PULL).where(Source.repo_id == repo.id, Pull.state == "merged")
        )
        self._sources = db.scalars(merged.where(IS_THREAD)).all()
        self._fetched = {source.pr for source in self._sources}
        further = db.scalars(merged.where(Source.kind == FURTHER)).all()
        self._further = set(map(thread_name, further))
        self._threads = defaultdict(list)
        for source in (*self._sources, *further):
            if source.trusted and not source.withdrawn:
                self._threads[source.lesson_id].append(thread_name(source))
        self._accounts: dict[str, Account] = {}
        self._withheld: set[int] = set()
        self.rules: dict[str, WrittenRule] = {}

    def add_live_lessons(self) -> None:
        db, repo = self._db, self._repo
        lessons = db.scalars(self._own.where(Lesson.state.in_(LIVE), Lesson.trusted, Lesson.released)).all()
        entries = {entry.number: entry for entry, _ in load(db, [each.id for each in lessons])}
        detectors = {each.id: each for each in current_detectors(db, repo.id)}
        outdated = {each.id for each in db.scalars(outdated_lessons(repo.id))}
        approved_only = settings_of(repo).approved_only
        for lesson in lessons:
            if approved_only and not entries[lesson.id].approved:
                self._withheld.add(lesson.id)
                continue
            old = self._keys.get(lesson.id, "")
            before, account = self._book.rules.get(old), self._ledger.rules.get(old)
            unfetched = self._unfetched(account.threads if account else ())
            pulls = len(set(map(_pull_of, unfetched)) - set(map(_pull_of, self._threads[lesson.id])))
            self._promote(lesson, before, lesson.seen + pulls)
            rule = rule_of(lesson, entries[lesson.id], detectors.get(lesson.id), before, pulls)
            if lesson.id in outdated and not (before and is_a_persons(lesson, rule, account)):
                continue
            key, threads = self._key_of(lesson), _sorted([*self._threads[lesson.id], *unfetched])
            self.rules[key] = replace(rule, formerly=(*rule.formerly, old)) if old not in ("", key) else rule
            self._accounts[key] = account_of(
                lesson, rule, db.get(StoredDetector, lesson.id), account, threads
            )
            self._expect_back(key)

    def add_dropped_lessons(self) -> None:
        """Only their threads are written, except for a rule that a person switched off in the file."""
        dropped = self._own.where(Lesson.state.in_(("disabled", "retired")), Lesson.released, IS_DECIDED)
        for lesson in self._db.scalars(dropped).all():
            if self._threads[lesson.id]:
                self._accounts[key := self._key_of(lesson)] = Account(threads=tuple(self._threads[lesson.id]))
                self._memory.dropped.add(key)
        off = {key: rule for key, rule in self._book.rules.items() if rule.state == "disabled"}
        off = {key: rule for key, rule in off.items() if key not in self.rules}
        for key, account in self._ledger.rules.items():
            if key in off or not (key in self._book.rules or key in self.rules):
                threads = [*self._accounts.get(key, Account()).threads, *self._unfetched(account.threads)]
                self._accounts |= {key: Account(threads=tuple(threads))} if threads else {}
        self.rules |= off

    def new_ledger(self, written: str) -> Ledger:
        accounts = {key: replace(a, threads=tuple(_sorted(a.threads))) for key, a in self._accounts.items()}
        cited = {name for account in accounts.values() for name in account.threads}
        of_rules = {name for key in self.rules for name in accounts.get(key, Account()).threads}
        read = [thread_name(each) for each in self._sources if each.reading and not self._waits(each)]
        unread = [thread_name(each) for each in self._sources if each.unread]
        self._memory.threads |= {*read, *cited} & set(map(thread_name, self._sources))
        numbers = [number_in(key) or 0 for key in (*self.rules, *accounts, *self._book.rules)]
        return Ledger(
            written=written,
            last_id=max([self._ledger.last_id, *numbers]),
            read=tuple(_sorted({*read, *self._unfetched(self._ledger.read)} - cited)),
            unread=tuple(_sorted({*unread, *self._unfetched(self._ledger.unread)} & of_rules)),
            rules=_in_order(accounts),
        )

    def _waits(self, source: Source) -> bool:
        """A new store must read it again: a recent minor point would otherwise never meet its repeat."""
        patience = self._db.settings.thresholds.candidate_idle_days * DAY
        is_minor = bool(source.worded_by) and source.verdict == "unsure"
        is_recent = source.created_at > self._db.now - patience
        return source.unread or source.lesson_id in self._withheld or (is_minor and is_recent)

    def _unfetched(self, threads: Iterable[str]) -> list[str]:
        """What the ledger says of sources that this store lacks stands.

        A new store fetches only recent history, and has no further points of the threads that it takes as read.
        """
        return [
            name
            for name in threads
            if _pull_of(name) not in self._fetched or (f"/{FURTHER}/" in name and name not in self._further)
        ]

    def _promote(self, lesson: Lesson, before: WrittenRule | None, seen: int) -> None:
        """A candidate that a store took from the rulebook is held as one, until it has been repeated enough."""
        is_due = before and before.seen < self._db.settings.thresholds.promote_pulls <= seen
        if is_due and lesson.state == "candidate":
            remove_signals(self._db, lesson.repo_id, [f"followed:{lesson.id}"])

    def _key_of(self, lesson: Lesson) -> str:
        """A rule keeps its number for good. A new one gets its lesson's, unless the rulebook has used that."""
        if not number_in(key := self._keys.get(lesson.id, "")):
            used = {*self._memory.lessons, *self._book.rules, *self._ledger.rules}
            if (key := lesson.label) in used:
                highest = self._db.scalar(select(func.max(Lesson.id))) or 0
                key = lesson_label(max(highest, self._ledger.last_id, *(number_in(k) or 0 for k in used)) + 1)
        self._memory.lessons[key] = lesson.id
        return key

    def _expect_back(self, key: str) -> None:
        exported = self._memory.exported.setdefault(key, {})
        for field, digest in digests(
            entry_of(key, self.rules[key], self._accounts[key], None).values
        ).items():
            earlier = [each for each in exported.get(field, []) if each != digest]
            exported[field] = [*earlier, digest][-_MOST_PENDING:]


def _pull_of(thread: str) -> int:
    return int(thread.partition("/")[0])


def _sorted(threads: Iterable[str]) -> list[str]:
    return sorted(set(threads), key=lambda name: (_pull_of(name), name))


def _in_order(by_key: dict[str, T]) -> dict[str, T]:
    """By number, since an order by count would move rules about."""
    return dict(sorted(by_key.items(), key=lambda pair: (number_in(pair[0]) or 0, pair[0])))
