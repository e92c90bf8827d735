"""The question that finds which lessons are one, and which reverse others. It holds only their titles."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from okl.engine.reader.questions import Question, answer_in, question_of

WIDER_RULE = """\
cases of one practice: something that a maintainer would write as one line in a guide for contributors, and \
against which a reviewer could hold a change. "Close files with `with`" and "Release the lock in a `with` block" \
are cases of "Use `with` for resources such as files and locks"."""

_INSTRUCTIONS = f"""\
You are tidying a repository's rulebook, which was learned from its code reviews. It was noted a few threads at a \
time, so one practice is often spread over several narrow lessons. Each lesson shows on how many pull requests it \
was raised, and the latest one's number. `others` have been compared with each other before.

Go through `new` one by one, look through all the rest and `others` for each, and give the `groups` that should be \
one lesson:
- Lessons that make the same point: one specific instruction would have prevented them all, whatever their wording, \
and even if the names in the code differ. So do a rule and a detail or special case of it, and the do and the don't \
of one practice.
- Lessons raised only once that are {WIDER_RULE} Such a lesson may also join a more repeated one of which \
it is a case.

A specific point that was raised twice or more has earned its own line: join it to another such only if the \
two say the same. Lessons that share only a topic, a file or a truism such as "keep it simple" stay apart. Most \
lessons are in no group, and none is in two. For each group give the `rule` that it shares, as one imperative line, \
and its `lessons`.

Give in `reversals` each `older` lesson that can no longer be followed, because a `later` one asks for the opposite \
or forbids what it recommends. An exception for a special case reverses nothing. Usually [].\
"""


class Line(NamedTuple):
    title: str
    pulls: int
    last_pr: int


class Group(Struct):
    rule: str = ""  # only makes the reader find one: a lesson is worded from its sources
    lessons: list[str] = []


class Reversal(Struct):
    older: str
    later: str


class GroupAnswer(Struct):
    groups: list[Group]
    reversals: list[Reversal] = []


class Grouping(NamedTuple):
    """Lessons are positions in the question. A reversal is the older, then the later."""

    groups: list[list[int]]
    reversals: list[tuple[int, int]]


def group_question(lines: Sequence[Line], new: int) -> Question:
    """The first `new` lines have not been compared yet."""
    shown = [f"L{at} ({each.pulls}, #{each.last_pr}): {each.title}" for at, each in enumerate(lines, 1)]
    return question_of(_INSTRUCTIONS, {"new": shown[:new], "others": shown[new:]}, GroupAnswer)


def grouping_in(text: str, unchanged: Sequence[int], new: int) -> Grouping:
    """A group needs a new lesson, so that what tidying has split stays apart."""
    answer, positions = answer_in(text, GroupAnswer), {f"L{at + 1}": at for at in unchanged}
    unused, groups = dict(positions), []
    for group in answer.groups:
        names = [name for name in dict.fromkeys(group.lessons) if name in unused]
        if len(names) > 1 and any(unused[name] < new for name in names):
            groups.append([unused.pop(name) for name in names])
    reversals = [
        (positions[each.older], positions[each.later])
        for each in answer.reversals
        if each.older in positions and each.later in positions
    ]
    return Grouping(groups, reversals)
