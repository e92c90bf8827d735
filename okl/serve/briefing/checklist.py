"""On request, a language model picks from a longer list of lessons and writes a checklist for the task."""

from collections.abc import Sequence

from msgspec import Struct

from okl.base.text.sanitise import clean_code, clean_prose
from okl.engine.briefing.cards import card_of
from okl.engine.briefing.values import Briefed, Query
from okl.learn.reader.ask import ask
from okl.platform.service import Service

OFFERED = 15
_LONGEST_INPUT, _LONGEST_STEP, _MOST_PATHS = 12_000, 300, 100
_INSTRUCTIONS = """\
A programmer is about to do some work in a repository. You get the work, and lessons from its code reviews.
List the lessons that bear on this work, the most important first, and leave out the others.
For each, write one sentence that says what to check in this work. Use only what the lesson says."""


class ChecklistItem(Struct):
    lesson_id: str
    check: str


class Steps(Struct):
    steps: list[ChecklistItem]


def reranked(
    service: Service, repo_id: int, query: Query, lessons: Sequence[Briefed]
) -> list[tuple[Briefed, str]]:
    """Each chosen lesson with its step. The model cannot add a lesson. Raises Unavailable."""
    given = {name: text for name in ("task", "diff", "error") if (text := getattr(query, name))}
    # Redacted before it is cut, since half of a secret may no longer look like one.
    work = {name: clean_code(text[: 2 * _LONGEST_INPUT])[:_LONGEST_INPUT] for name, text in given.items()}
    data = {
        "work": work | {"paths": (query.paths or [])[:_MOST_PATHS]},
        "lessons": [{"id": lesson.id, "text": card_of(lesson)} for lesson in lessons],
    }
    offered = {lesson.id: lesson for lesson in lessons}
    return [
        (offered.pop(step.lesson_id), " ".join(clean_prose(step.check[:_LONGEST_STEP]).split()))
        for step in ask(service, repo_id, _INSTRUCTIONS, data, Steps).steps
        if step.lesson_id in offered
    ]
