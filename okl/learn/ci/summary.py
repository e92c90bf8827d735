"""A repository's failures, counted for people. Causes are a log's own words, so they are not for agents."""

from collections import Counter, defaultdict
from datetime import datetime

from msgspec import Struct
from sqlalchemy import ColumnElement, select

from okl.base.times import DAY, moment
from okl.engine.ci.drafting import known_flaky
from okl.engine.lessons.ids import lesson_label
from okl.learn.ci.results import family_of
from okl.learn.ci.tables import CiFailure
from okl.learn.ci.teaching import flaky_failures
from okl.platform.store.session import Db
from okl.records.lessons.tables import Source
from okl.records.repos.tables import Repo

_MOST_PULLS = 10


class FailureHistory(Struct, kw_only=True):
    """`failures` counts commits. `fixed`, `flaky` and `on_base` say what became of them."""

    failures: int = 0
    fixed: int = 0
    flaky: int = 0
    on_base: int = 0
    pulls: list[int] = []


class FailureSummary(FailureHistory, kw_only=True):
    fingerprint: str
    jobs: list[str]
    causes: list[str]
    url: str
    last_seen: datetime
    lesson: str | None
    unread_fixes: int  # GitHub would not list all that changed


def frequent_failures(
    db: Db, repo: Repo, *, days: int = 30, limit: int = 20, flaky: bool = False
) -> list[FailureSummary]:
    """The most frequent first or, with `flaky`, the flakiest."""
    families: dict[str, list[CiFailure]] = defaultdict(list)
    for failure in _failures(db, repo, CiFailure.failed_at >= db.now - days * DAY):
        families[failure.family].append(failure)
    counts = {name: sum(not flaky or f.outcome == "flaky" for f in kin) for name, kin in families.items()}
    return [_summary(db, families[name]) for name, count in Counter(counts).most_common(limit) if count]


def history_of(db: Db, repo: Repo, fingerprint: str) -> FailureHistory:
    """Counts and numbers only, so an agent may see it."""
    family = family_of(db, repo.id, fingerprint)
    return _history(_failures(db, repo, CiFailure.family == family) if family else [])


def flaky_notices(db: Db, repo: Repo, fingerprint: str) -> list[str]:
    """For an agent whose command failed, so that it does not hunt for a bug of its own."""
    family = family_of(db, repo.id, fingerprint) if fingerprint else None
    if not (family and (count := len(flaky_failures(db, repo.id, family)))):
        return []
    return [f"{known_flaky(count)} in CI. Run the command again before you look for a cause."]


def _failures(db: Db, repo: Repo, which: ColumnElement[bool]) -> list[CiFailure]:
    newest_first = select(CiFailure).order_by(CiFailure.failed_at.desc(), CiFailure.id.desc())
    return list(db.scalars(newest_first.where(CiFailure.repo_id == repo.id, which)))


def _history(failures: list[CiFailure]) -> FailureHistory:
    outcomes = Counter(failure.outcome for failure in failures)
    pulls = list(dict.fromkeys(failure.pr for failure in failures if failure.pr))[:_MOST_PULLS]
    return FailureHistory(
        failures=len(failures),
        fixed=outcomes["fixed"],
        flaky=outcomes["flaky"],
        on_base=outcomes["base"],
        pulls=pulls,
    )


def _summary(db: Db, failures: list[CiFailure]) -> FailureSummary:
    last, history = failures[0], _history(failures)
    taught = select(Source.lesson_id).join(CiFailure, CiFailure.source_id == Source.id)
    taught = taught.where(
        CiFailure.repo_id == last.repo_id, CiFailure.family == last.family, ~Source.withdrawn
    )
    lesson_id = db.scalar(taught.where(Source.lesson_id.is_not(None)).limit(1))
    return FailureSummary(
        **{name: getattr(history, name) for name in FailureHistory.__struct_fields__},
        fingerprint=last.fingerprint,
        jobs=sorted({job for failure in failures for job in failure.jobs}),
        causes=last.log.causes,
        url=last.url,
        last_seen=moment(last.failed_at),
        lesson=lesson_label(lesson_id) if lesson_id else None,
        unread_fixes=sum(failure.difference == "unknown" for failure in failures),
    )
