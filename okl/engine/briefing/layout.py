"""Spend a briefing's budget: a few whole cards, then a line for each rule."""

from collections.abc import Mapping, Sequence

from msgspec.structs import astuple, replace

from okl.engine.briefing.cards import line_of
from okl.engine.briefing.page import CHARACTERS_PER_TOKEN, HEADING, page, rules_heading
from okl.engine.briefing.values import SEVERITY, Briefed, Briefing, Entry, Query, Wording

# A card costs as much as five lines, so lines keep this much of the room when they can fill it.
_SHARE_OF_LINES = 2 / 3
_AROUND_A_CARD, _AROUND_A_LINE = len("\n\n"), len("\n")


def briefed(entry: Entry, text: str, reason: str, parts: Mapping[str, float], explain: bool) -> Briefed:
    """As a line. `parts` add up to its score."""
    named = {name: round(part, 2) for name, part in parts.items() if abs(part) >= 0.005} if explain else None
    return Briefed(
        **dict(zip(Wording.__struct_fields__, astuple(entry), strict=False)),
        score=round(sum(parts.values()), 3),
        reason=reason,
        card=text,
        signals=named,
    )


def briefing_of(
    lessons: Sequence[Briefed],
    query: Query,
    notices: Sequence[str],
    revision: str,
    steps: Mapping[str, str] | None = None,
) -> Briefing:
    """`steps` has a line of the checklist for each lesson's id.

    Lessons already shown are dropped after choosing, so that asking again gives silence, not worse.
    """
    size, shown = query.budget * CHARACTERS_PER_TOKEN, set(query.exclude)
    checklist = {lesson.id: f"{steps[lesson.id]} ({lesson.id})" for lesson in lessons} if steps else {}
    rest = page([], notices, list(checklist.values()))
    fitting = _fitting(lessons, size - (len(rest) + _AROUND_A_CARD if rest else 0))
    if not fitting and (waiting := sum(lesson.id not in shown for lesson in lessons)):
        notices = [*notices, f"No lesson fits in {query.budget} tokens, of {waiting} that would be briefed."]
    kept = [lesson for lesson in fitting if lesson.id not in shown]
    kept_steps = [checklist[lesson.id] for lesson in kept if lesson.id in checklist]
    markdown = page([lesson.card for lesson in kept], notices, kept_steps)
    # Only notices can be too long, and the reply has them whole.
    return Briefing(kept, markdown[:size], list(notices), revision, kept_steps)


def _fitting(lessons: Sequence[Briefed], room: int) -> list[Briefed]:
    """In their order. The most severe cards get the room first, and a card with no room becomes a line."""
    room -= len(HEADING)
    heading = len(rules_heading()) + _AROUND_A_CARD
    lines = sum(len(lesson.card) + _AROUND_A_LINE for lesson in lessons if lesson.form == "line")
    for_lines = min(lines and heading + lines, room * _SHARE_OF_LINES)
    kept = {}
    cards = [lesson for lesson in lessons if lesson.form == "card"]
    for lesson in sorted(cards, key=lambda lesson: -SEVERITY[lesson.severity]):
        if (size := len(lesson.card) + _AROUND_A_CARD) <= room - for_lines:
            room -= size
            kept[lesson.id] = lesson
    room -= heading
    for lesson in (lesson for lesson in lessons if lesson.id not in kept):
        line = lesson if lesson.form == "line" else replace(lesson, form="line", card=line_of(lesson))
        if (size := len(line.card) + _AROUND_A_LINE) <= room:
            room -= size
            kept[lesson.id] = line
    return [kept[lesson.id] for lesson in lessons if lesson.id in kept]
