"""Edits made from an earlier reading of a lesson, while others may have changed it."""

from typing import Any

import msgspec

from okl.base.errors import Conflict
from okl.base.json import as_json
from okl.engine.lessons.validation import revision_of
from okl.engine.lessons.values import Draft
from okl.platform.store.session import Db
from okl.records.lessons.history import history_of
from okl.records.lessons.tables import Lesson

_LONGEST_QUOTE = 200


def words_at(db: Db, lesson: Lesson, revision: str) -> Draft:
    """Words that its history no longer holds, after an erasure, give way to today's."""
    draft = lesson.draft
    earlier = (entry.before for entry in history_of(db, lesson) if entry.action == "text")
    while revision_of(draft) != revision:
        if (before := next(earlier, None)) is None:
            return lesson.draft
        draft = msgspec.convert(as_json(draft) | before, Draft)
    return draft


def require_no_clash(lesson: Lesson, read: Draft, changes: dict[str, Any]) -> None:
    """Only a field that both sides changed is in dispute."""
    then, now = as_json(read), as_json(lesson.draft)
    for name, wanted in changes.items():
        if now[name] not in (then[name], wanted):
            reads = f" to “{now[name][:_LONGEST_QUOTE]}”" if isinstance(now[name], str) else ""
            raise Conflict(
                f"While you were editing, its {name} was changed{reads}. "
                "Copy your words, and open the form again."
            )
