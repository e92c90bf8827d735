"""Ask the language model for a pattern where none can be inferred, and test it like any other draft."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from okl.base.text.languages import language_of
from okl.engine.detectors.drafting import drafted_from
from okl.engine.detectors.values import Drafted, Objection
from okl.engine.gate.values import Detector
from okl.learn.reader.ask import ask
from okl.platform.service import Service
from okl.records.lessons.tables import Lesson

_MOST_EXAMPLES = 4
_INSTRUCTIONS = """\
You are given a lesson from a code review, and examples of the code that reviewers objected to (`before`) \
with what replaced it (`after`). Write one pattern that finds the same mistake in other code.
- Kind `ast`: an ast-grep pattern, valid code in which $NAME stands for one node and $$$ for several.
- Kind `regex`: RE2, matched on one line at a time. Choose it only where `ast` cannot express the mistake.
- Kind `none`: choose it whenever correct code could match too, or the mistake takes judgement to see.
The pattern must match `before`, and must not match `after`. One false match costs more than ten misses."""


class _Answer(Struct):
    kind: Literal["ast", "regex", "none"]
    pattern: str = ""


def ask_for_draft(service: Service, lesson: Lesson, objections: Sequence[Objection]) -> Drafted | None:
    examples = [{"path": o.path, "before": o.before, "after": o.after} for o in objections[:_MOST_EXAMPLES]]
    data = {"title": lesson.title, "body": lesson.body, "examples": examples}
    answer = ask(service, lesson.repo_id, _INSTRUCTIONS, data, _Answer)
    if answer.kind == "none":
        return None
    detector = Detector(kind=answer.kind, pattern=answer.pattern, language=language_of(objections[0].path))
    return drafted_from(detector, "model", objections)
