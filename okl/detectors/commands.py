"""`/okl enforce` and `/okl dismiss`."""

from sqlalchemy import select

from okl.commands.call import Call
from okl.detectors import changes
from okl.detectors.changes import VerdictChanged
from okl.detectors.findings import dismiss
from okl.detectors.levels import LEVELS
from okl.detectors.tables import StoredFinding
from okl.errors import Invalid
from okl.learning.wording.prose import code_span
from okl.lessons.tables import Lesson
from okl.work.events import emit


def enforce_command(call: Call) -> str:
    call.require_maintainer()
    word = call.command.text.lower().strip("`. ") or "block"
    if word != "auto" and word not in LEVELS:
        raise Invalid("The level is one of `block`, `warn`, `shadow` and `auto`, so nothing changed.")
    lesson = _lesson_meant(call)
    changes.enforce(call.db, lesson, next((level for level in LEVELS if level == word), None), call.actor)
    emit(call.db, VerdictChanged(call.repo.id, call.pull.number))
    stored = changes.require_detector(call.db, lesson)
    pattern = code_span(stored.detector.pattern)
    answer = f"{lesson.label}'s detector {pattern} is at `{stored.level}`: {stored.reason}."
    if stored.ordered and stored.backtest and stored.outcome == "failed":
        answer += f" Note that it failed its backtest: {stored.backtest['reason']}."
    return answer


def dismiss_command(call: Call) -> str:
    call.require_maintainer()
    lesson = _lesson_meant(call)
    count = dismiss(call.db, lesson, call.pull.number, call.actor, call.command.text, call.comment.path)
    done = (
        f"Dismissed {count} of {lesson.label}'s findings" if count else f"No finding of {lesson.label} stands"
    )
    return f"{done} here. Its detector is at `{changes.require_detector(call.db, lesson).level}`."


def _lesson_meant(call: Call) -> Lesson:
    """Without an id, a lesson with findings here comes before one that this pull request taught."""
    flagged = select(StoredFinding.lesson_id).where(
        StoredFinding.repo_id == call.repo.id, StoredFinding.pr == call.pull.number, StoredFinding.shown
    )
    ids = set(call.db.scalars(flagged))
    named = call.command.lesson or (call.in_thread and call.source.lesson_id)
    return call.lesson() if named or len(ids) != 1 else call.db.get_one(Lesson, ids.pop())
