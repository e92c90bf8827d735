"""The question that splits, words and scopes lessons from all their sources, and the checks on its answer.

The reader sorts every source: asked only for those that stray, it leaves several points under one vague title.
It holds only trusted people's words and titles that passed the checks, and no diff.
"""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from okl.engine.reader import grounding
from okl.engine.reader.grouping import WIDER_RULE
from okl.engine.reader.questions import Question, answer_in, question_of
from okl.engine.reader.reading import SAME_RULES, SCOPE_RULES, TITLE_RULES

_INSTRUCTIONS = f"""\
You are wording a repository's rulebook, which was learned from its code reviews. Each of `lessons` has `sources`: \
review threads that were filed under it, each with the `point` that was noted from it and the reviewer's `words`. \
Filing was generous, so a lesson may have gathered several points under a vague `title`. One point is one lesson.

Give one entry for each lesson.

- `points`: sort all its sources by the point that they make, and give each point's `rule` and `sources`. \
{SAME_RULES} A point that two or more sources make stands by itself, even where the title covers it too. A source \
that is left over joins a point whose rule would have prevented it. Or it joins others left over, if they are \
{WIDER_RULE} Otherwise it is a point alone. Often all the sources make one point. Put first the point with the most \
sources: the lesson keeps that one, and the others become lessons of their own. But a lesson marked `fixed` has a \
maintainer's title, and its first point is that title, with every source that the title covers.
- `title`: the first point, as {TITLE_RULES} A wider rule names its main cases after "such as". \
Where the sources disagree, follow the later ones. Keep a title that already fits.
- `reason`: one or two sentences on why, if the sources give a reason. Otherwise "".
- `paths`: {SCOPE_RULES}. Give as few patterns as cover the first point's files; [] means everywhere. \
If files seem to have moved, cover their latest place.\
"""


class ShownSource(Struct, frozen=True):
    file: str
    point: str
    words: str


class ShownLesson(Struct, frozen=True):
    title: str
    reason: str
    files: tuple[str, ...]
    sources: tuple[ShownSource, ...]
    is_fixed: bool = False  # a person gave or approved its title


class SortedPoint(Struct):
    rule: str = ""  # only makes the reader find one
    sources: list[str] = []


class TidiedLesson(Struct):
    lesson: str
    points: list[SortedPoint] = []
    title: str = ""
    reason: str = ""
    paths: list[str] = []


class TidyAnswer(Struct):
    entries: list[TidiedLesson]


class Tidied(Struct, frozen=True, kw_only=True):
    """A source is its position in the lesson. `title` is empty where the wording failed a check."""

    strays: list[list[int]]
    title: str
    reason: str
    scope: grounding.Scope


def tidy_question(lessons: Sequence[ShownLesson]) -> Question:
    shown = [_as_data(f"L{number}", each) for number, each in enumerate(lessons, 1)]
    return question_of(_INSTRUCTIONS, {"lessons": shown}, TidyAnswer)


def tidied_in(text: str, lessons: Sequence[ShownLesson | None]) -> dict[int, Tidied]:
    """By the lesson's position. One that has changed since (None) is left out."""
    entries = {entry.lesson: entry for entry in answer_in(text, TidyAnswer).entries}
    return {
        position: _checked(entry, lesson)
        for position, lesson in enumerate(lessons)
        if lesson and (entry := entries.get(f"L{position + 1}"))
    }


def _checked(entry: TidiedLesson, lesson: ShownLesson) -> Tidied:
    sources = {f"{entry.lesson}.{turn + 1}": turn for turn in range(len(lesson.sources))}
    points = [[sources.pop(name) for name in each.sources if name in sources] for each in entry.points]
    kept, *strays = points or [[]]
    said = "\n".join([lesson.title, lesson.reason, *(f"{s.point}\n{s.words}" for s in lesson.sources)])
    names = grounding.names_in("\n".join([said, *lesson.files]))
    held = partial(grounding.held, trusted=said, names=names)
    return Tidied(
        strays=[group for group in strays if group] if kept or sources else [],
        title=held(entry.title, grounding.LONGEST_TITLE).rstrip("."),
        reason=held(entry.reason, grounding.LONGEST_REASON),
        scope=grounding.supported_scope(entry.paths, sorted(set(lesson.files))),
    )


def _as_data(name: str, lesson: ShownLesson) -> dict[str, object]:
    sources = [
        {"id": f"{name}.{turn}", "file": each.file, "point": each.point, "words": each.words}
        for turn, each in enumerate(lesson.sources, 1)
    ]
    fixed = {"fixed": True} if lesson.is_fixed else {}
    return {"id": name, "title": lesson.title, **fixed, "reason": lesson.reason, "sources": sources}
