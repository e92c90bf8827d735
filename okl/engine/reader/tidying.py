"""The question that merges, splits, words and scopes lessons, and the checks on its answer.

It holds only trusted people's words and titles that passed the checks, and no diff.
"""

from collections.abc import Sequence

from msgspec import Struct

from okl.engine.reader import grounding
from okl.engine.reader.questions import Question, answer_in, question_of
from okl.engine.reader.reading import SAME_RULES, SCOPE_RULES, TITLE_RULES

_INSTRUCTIONS = f"""\
You are tidying a repository's rulebook, which was learned from its code reviews. It was noted a few \
threads at a time, so one point is often spread over several narrow lessons, and should be one. `lessons` are \
new or have new sources; each source is one review thread, with the `point` that was \
noted from it and the reviewer's `words`. `others` are more lessons of the same rulebook.

Go through `lessons` one by one, and look through all the rest and `others` for the same \
point. Give an entry for \
every one that has two or more sources, makes the same point as another, or reverses another. Leave out the \
rest. No lesson may be in two entries.

- `lessons`: its id and the ids of all lessons that make the same point. They are merged. {SAME_RULES}
- `strays`: sources that do not make the lesson's point, grouped by the point that they do make. Each group \
becomes a lesson of its own. Usually [].
- `title`: the point that the remaining sources share, as {TITLE_RULES} Where they \
disagree, follow the later ones.
- `reason`: one or two sentences on why, if the sources give a reason. Otherwise "".
- `paths`: {SCOPE_RULES}. Give as few patterns as cover the sources' files; [] means everywhere. \
If files seem to have moved, cover their latest place.
- `reverses`: the ids of older lessons that can no longer be followed, because this one's reviewers ask for \
the opposite or forbid what those recommend. `last_pr` tells which is older. An exception for a special case \
reverses nothing. Usually [].\
"""


class ShownSource(Struct, frozen=True):
    file: str
    point: str
    words: str


class ShownLesson(Struct, frozen=True):
    title: str
    reason: str
    last_pr: int
    files: tuple[str, ...]
    sources: tuple[ShownSource, ...] = ()  # none for a lesson that is only listed


class TidiedLesson(Struct):
    lessons: list[str]
    strays: list[list[str]] = []
    title: str = ""
    reason: str = ""
    paths: list[str] = []
    reverses: list[str] = []


class TidyAnswer(Struct):
    entries: list[TidiedLesson]


class Tidied(Struct, frozen=True, kw_only=True):
    """Lessons are positions in the question, and a source is its lesson's position with its own.

    `title` is empty where the wording failed a check.
    """

    lessons: list[int]
    strays: list[list[tuple[int, int]]]
    title: str
    reason: str
    scope: grounding.Scope
    reverses: list[int]


def tidy_question(lessons: Sequence[ShownLesson]) -> Question:
    shown = [_as_data(f"L{number}", each) for number, each in enumerate(lessons, 1) if each.sources]
    others = [
        f"L{number} (last_pr {each.last_pr}): {each.title}"
        for number, each in enumerate(lessons, 1)
        if not each.sources
    ]
    return question_of(_INSTRUCTIONS, {"lessons": shown, "others": others}, TidyAnswer)


def tidied_in(text: str, lessons: Sequence[ShownLesson | None]) -> list[Tidied]:
    """An entry is left out if one of its lessons has changed since (None), or is in an earlier entry."""
    unused = {f"L{position + 1}": (position, each) for position, each in enumerate(lessons) if each}
    positions = {name: position for name, (position, _) in unused.items()}
    found = []
    for entry in answer_in(text, TidyAnswer).entries:
        if entry.lessons and set(entry.lessons) <= set(unused):
            members = dict(unused.pop(name) for name in dict.fromkeys(entry.lessons))
            older = [positions[name] for name in entry.reverses if name in positions]
            if any(each.sources for each in members.values()):
                found.append(_checked(entry, members, [each for each in older if each not in members]))
    return found


def _checked(entry: TidiedLesson, members: dict[int, ShownLesson], reverses: list[int]) -> Tidied:
    sources = {
        f"L{position + 1}.{turn + 1}": (position, turn)
        for position, lesson in members.items()
        for turn in range(len(lesson.sources))
    }
    strays = [[sources.pop(name) for name in group if name in sources] for group in entry.strays]
    said = [f"{each.title}\n{each.reason}" for each in members.values()]
    said += [f"{source.point}\n{source.words}" for each in members.values() for source in each.sources]
    files = sorted({file for each in members.values() for file in each.files})
    names = grounding.names_in("\n".join([*said, *files]))

    def held(text: str, longest: int) -> str:
        line = grounding.one_line(text)
        return "" if len(line) > longest or grounding.invented(line, "\n".join(said), names) else line

    return Tidied(
        lessons=list(members),
        strays=[group for group in strays if group] if sources else [],
        title=held(entry.title, grounding.LONGEST_TITLE).rstrip("."),
        reason=held(entry.reason, grounding.LONGEST_REASON),
        scope=grounding.supported_scope(entry.paths, files),
        reverses=reverses,
    )


def _as_data(name: str, lesson: ShownLesson) -> dict[str, object]:
    head: dict[str, object] = {"id": name, "title": lesson.title, "last_pr": lesson.last_pr}
    if len(lesson.sources) == 1:  # its point is the title
        return head | {"file": lesson.sources[0].file, "words": lesson.sources[0].words}
    sources = [
        {"id": f"{name}.{turn}", "file": each.file, "point": each.point, "words": each.words}
        for turn, each in enumerate(lesson.sources, 1)
    ]
    return head | {"reason": lesson.reason, "sources": sources}
