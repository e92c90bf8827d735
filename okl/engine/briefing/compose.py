"""From a question and an index to a briefing. The server and a client on its snapshot both use this."""

from collections.abc import Mapping, Sequence

from okl.engine.briefing.cards import card_of
from okl.engine.briefing.index import Index
from okl.engine.briefing.page import HEADING, page
from okl.engine.briefing.question import ParsedQuery
from okl.engine.briefing.ranking import SEVERITY, rank
from okl.engine.briefing.relevance import Likeness
from okl.engine.briefing.values import Briefed, Briefing, Query, Wording

USUAL_LIMIT = 5
_CHARACTERS_PER_TOKEN = 4


def choose(index: Index, question: ParsedQuery, limit: int | None = None) -> list[Briefed]:
    """Lessons already shown are dropped after choosing, so that asking again gives silence, not worse."""
    query = question.query
    ranked = rank(index, question, limit or query.limit or USUAL_LIMIT)
    shown = set(query.exclude)
    return [
        _briefed(index, each, query.explain) for each in ranked if index.entries[each.row].id not in shown
    ]


def briefing_of(
    lessons: Sequence[Briefed],
    query: Query,
    notices: Sequence[str],
    revision: str,
    steps: Mapping[str, str] | None = None,
) -> Briefing:
    """`steps` has a line of the checklist for each lesson's id."""
    kept = _within_budget(lessons, query.budget)
    if lessons and not kept:
        names = ", ".join(lesson.id for lesson in lessons)
        notices = [*notices, f"No card fits in {query.budget} tokens. These lessons apply: {names}."]
    checklist = [f"{steps[lesson.id]} ({lesson.id})" for lesson in kept] if steps else []
    markdown = page([lesson.card for lesson in kept], notices, checklist)
    return Briefing(kept, markdown, list(notices), revision, checklist)


def _briefed(index: Index, likeness: Likeness, explain: bool) -> Briefed:
    entry = index.entries[likeness.row]
    replaces = [index.entries[row].id for row in index.tagged("replaced by", entry.number)]
    parts = {name: round(value, 2) for name, value in likeness.parts.items() if abs(value) >= 0.005}
    return Briefed(
        **{name: getattr(entry, name) for name in Wording.__struct_fields__},
        score=round(likeness.score, 3),
        reason=likeness.reason,
        card=card_of(entry, replaces),
        replaces=replaces,
        signals=parts if explain else None,
    )


def _within_budget(lessons: Sequence[Briefed], tokens: int) -> list[Briefed]:
    """Whole cards, in their ranked order. The most severe get the room first."""
    room, kept = tokens * _CHARACTERS_PER_TOKEN - len(HEADING), set()
    for lesson in sorted(lessons, key=lambda lesson: -SEVERITY[lesson.severity]):
        if (size := len(lesson.card) + len("\n\n")) <= room:
            room -= size
            kept.add(lesson.id)
    return [lesson for lesson in lessons if lesson.id in kept]
