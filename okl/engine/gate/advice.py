"""Lessons without a detector that a change resembles. They are listed, and never block."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from okl.base.diff import FileDiff
from okl.engine.gate.values import Advice, Detector

_MOST_LESSONS, _MOST_LINES, _LONGEST_LINE = 3, 1000, 300


def advice_query(files: Sequence[FileDiff], detectors: Iterable[Detector]) -> dict[str, Any] | None:
    """The briefing to ask for. It quotes the first added lines, so that its cost has a bound."""
    parts, left = [], _MOST_LINES
    for file in files:
        if left and (added := file.added()[:left]):
            left -= len(added)
            name = json.dumps(f"b/{file.path}", ensure_ascii=False)  # quoted as git would
            parts.append(f"--- /dev/null\n+++ {name}\n@@ -0,0 +1,{len(added)} @@\n")
            parts += [f"+{text[:_LONGEST_LINE]}\n" for _, text in added]
    detected = [detector.lesson_id for detector in detectors if detector.level != "shadow"]
    query = {"diff": "".join(parts), "limit": _MOST_LESSONS, "advice": True, "exclude": detected}
    return query if parts else None


def advice_in(lessons: Iterable[dict[str, Any]]) -> tuple[Advice, ...]:
    """Takes a briefing's lessons, as the API gives them."""
    return tuple(
        Advice(
            lesson_id=lesson["id"],
            title=f"Refuted: {lesson['title']}" if lesson.get("refuted") else lesson["title"],
            url=next((source["url"] for source in lesson["sources"] if source["url"]), None),
        )
        for lesson in lessons
    )
