"""The one comment on a pull request about failures that were seen before. It quotes no log."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from okl.base.times import DAY
from okl.engine.ci.drafting import fixed_by, known_flaky, listed
from okl.engine.lessons.values import LIVE
from okl.learn.ci.tables import CiFailure
from okl.learn.ci.teaching import flaky_failures
from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.remote.github import outbox
from okl.remote.github.notes import as_text

_MOST_ENTRIES = 10
_MOST_PULLS = 3
_ENDED = {"fixed": "It passes now.", "flaky": "It has since passed with no change to the code."}
_NOTHING = "okl no longer recognises a CI failure on this pull request."


def answer(db: Db, repo: Repo, pull: Pull, failures: Sequence[CiFailure]) -> None:
    """Only a fresh failure of the current head starts the comment. Everything else edits it."""
    latest = {failure.family: failure for failure in sorted(failures, key=lambda failure: failure.failed_at)}
    known = [(failure, told) for failure in latest.values() if (told := _what_is_known(db, pull, failure))]
    known.sort(key=lambda entry: entry[0].passed_sha is not None or entry[0].outcome in _ENDED)
    is_news = pull.state == "open" and any(
        failure.live
        and failure.sha == pull.head_sha
        and failure.outcome in ("open", "base")
        and failure.noted_at > db.now - DAY
        for failure, _ in known
    )
    entries = [_entry(failure, told) for failure, told in known[:_MOST_ENTRIES]]
    if len(known) > _MOST_ENTRIES:
        entries.append(f"{len(known) - _MOST_ENTRIES} more known failures are left out.")
    outbox.post(db, repo, pull.number, "ci", "\n\n".join(entries) or _NOTHING, edit_only=not is_news)


def _entry(failure: CiFailure, told: str) -> str:
    failed = f"[failed]({failure.url})" if failure.url else "failed"
    ended = _ENDED.get("fixed" if failure.passed_sha and failure.outcome == "base" else failure.outcome)
    opening = f"{listed(failure.jobs)} {failed} on {failure.sha[:7]}."
    return f"{opening} **{ended}** {told}" if ended else f"{opening} {told}"


def _what_is_known(db: Db, pull: Pull, failure: CiFailure) -> str | None:
    if not failure.fingerprint:
        return None
    if failure.outcome == "base" and not failure.passed_sha:
        return f"{listed([pull.base_ref])} fails in the same way, so this pull request is not the cause."
    return _earlier_fix(db, failure) or _flakiness(db, failure)


def _earlier_fix(db: Db, failure: CiFailure) -> str | None:
    fixes = db.execute(
        select(CiFailure, Source)
        .join(Source, Source.id == CiFailure.source_id)
        .join(Pull, ON_ITS_PULL)
        .where(CiFailure.repo_id == failure.repo_id, CiFailure.family == failure.family)
        .where(CiFailure.pr != failure.pr, Pull.state == "merged", ~Pull.reverted, ~Source.withdrawn)
        .order_by(Source.trusted.desc(), CiFailure.failed_at.desc())
    ).all()
    if not fixes:
        return None
    earlier, source = fixes[0]
    lesson = db.get(Lesson, source.lesson_id) if source.lesson_id else None
    if lesson and lesson.state in ("disabled", "retired"):
        return None
    pulls = {each.pr for each, _ in fixes}
    seen = f"This was seen before in {_pulls(pulls)}"
    if not (source.trusted and earlier.finding):
        return f"{seen}, and was gone by {earlier.passed_sha}."
    where = ", and" if len(pulls) == 1 else f". In #{earlier.pr} it was"
    told = f"{seen}{where} {fixed_by(earlier.finding)} ({earlier.passed_sha})."
    if lesson and lesson.state in LIVE:
        told += f"\n\n> **{lesson.label}**: {as_text(lesson.title)}\n>\n> {as_text(lesson.body)}"
    return told


def _flakiness(db: Db, failure: CiFailure) -> str | None:
    pulls = [each.pr for each in flaky_failures(db, failure.repo_id, failure.family) if each.id != failure.id]
    if not pulls:
        return None
    where = f" (in {_pulls(pulls)})" if any(pulls) else ""
    return f"{known_flaky(len(pulls))}{where}."


def _pulls(numbers: Iterable[int | None]) -> str:
    distinct = sorted({number for number in numbers if number}, reverse=True)
    more = f" and {len(distinct) - _MOST_PULLS} more" if len(distinct) > _MOST_PULLS else ""
    return ", ".join(f"#{number}" for number in distinct[:_MOST_PULLS]) + more
