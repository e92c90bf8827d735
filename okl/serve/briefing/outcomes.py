"""Take a report of what came of a briefed lesson."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from okl.base.errors import NotFound
from okl.base.times import DAY
from okl.engine.lessons.values import LIVE
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, require_lesson, require_repo
from okl.records.lessons.curation import disable
from okl.records.lessons.dropped import CALLED_WRONG
from okl.records.lessons.refresh import publish
from okl.records.lessons.signals import set_signal
from okl.serve.briefing.tables import ReportedOutcome

Outcome = Literal["helped", "irrelevant", "wrong"]


class OutcomeReport(Struct, kw_only=True):
    repo: str
    lesson_id: str
    outcome: Outcome
    note: Annotated[str, Meta(max_length=10_000)] | None = None
    by_agent: Annotated[bool, Meta(description="An agent says so, whoever's token it holds.")] = False


class OutcomeReceipt(Struct):
    lesson_id: str
    outcome: Outcome
    state: str


def report_outcome(db: Db, principal: Principal, report: OutcomeReport) -> OutcomeReceipt:
    """It nudges the ranking. A maintainer's own "wrong" also disables the lesson, until someone decides."""
    repo = require_repo(db, principal, report.repo, "agent")
    lesson = require_lesson(db, principal, report.lesson_id, "agent")
    if lesson.repo_id != repo.id and lesson.shared_with != repo.owner:
        raise NotFound(f"{repo.name} has no lesson {lesson.label}.")
    key = {"lesson_id": lesson.id, "repo_id": repo.id, "reporter": principal.name, "day": int(db.now // DAY)}
    first = db.upsert(ReportedOutcome).values(**key, outcome=report.outcome)
    db.execute(first.on_conflict_do_update(index_elements=list(key), set_={"outcome": report.outcome}))
    # What is said of a shared lesson elsewhere stays there.
    if lesson.repo_id == repo.id:
        by_person = principal.has("maintainer") and not report.by_agent
        if by_person and report.outcome == "wrong" and lesson.state in LIVE:
            disable(db, lesson, principal.name, f"{CALLED_WRONG} {report.note or ''}".strip())
        name = f"outcome:{lesson.id}:{'person' if by_person else 'agent'}:{principal.name}"
        set_signal(db, lesson, name, f"reported_{report.outcome}", principal.name, note=report.note or "")
        publish(db, lesson)
    return OutcomeReceipt(lesson.label, report.outcome, lesson.state)
