"""`/okl enforce` and `/okl dismiss`."""

from sqlalchemy import select

from okl.base.errors import Invalid
from okl.base.text.spans import code_span
from okl.enforce.detectors.findings import dismiss
from okl.engine.detectors.levels import LEVELS
from okl.learn.commands.call import CommandCall, command
from okl.platform.events import emit
from okl.records.detectors import changes
from okl.records.detectors.changes import VerdictChanged
from okl.records.detectors.tables import StoredFinding
from okl.records.lessons.tables import Lesson


@command("enforce [id] [level]", "Make a lesson's detector block, or set it to warn, shadow or auto")
def enforce_command(call: CommandCall) -> str:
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


@command("dismiss [id] reason", "Say that a lesson's findings on this pull request are wrong")
def dismiss_command(call: CommandCall) -> str:
    call.require_maintainer()
    lesson = _lesson_meant(call)
    count = dismiss(call.db, lesson, call.pull.number, call.actor, call.command.text, call.comment.path)
    done = (
        f"Dismissed {count} of {lesson.label}'s findings" if count else f"No finding of {lesson.label} stands"
    )
    return f"{done} here. Its detector is at `{changes.require_detector(call.db, lesson).level}`."


def _lesson_meant(call: CommandCall) -> Lesson:
    """Without an id, a lesson with findings here comes before one that this pull request taught."""
    flagged = select(StoredFinding.lesson_id).where(
        StoredFinding.repo_id == call.repo.id, StoredFinding.pr == call.pull.number, StoredFinding.shown
    )
    ids = set(call.db.scalars(flagged))
    named = call.command.lesson or (call.in_thread and call.source.lesson_id)
    return call.lesson() if named or len(ids) != 1 else call.db.get_one(Lesson, ids.pop())
