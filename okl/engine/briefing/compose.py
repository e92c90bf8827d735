"""From a question and an index to a briefing's lessons. The server and a client on its snapshot both use this."""

from collections.abc import Iterator
from itertools import islice

from okl.engine.briefing import rules
from okl.engine.briefing.cards import card_of, line_of
from okl.engine.briefing.index import Index
from okl.engine.briefing.layout import briefed
from okl.engine.briefing.page import CHARACTERS_PER_TOKEN
from okl.engine.briefing.question import ParsedQuery
from okl.engine.briefing.ranking import Ranking, rank
from okl.engine.briefing.reasons import Reasons, with_standing
from okl.engine.briefing.relevance import Likeness
from okl.engine.briefing.values import Briefed

USUAL_LIMIT = 5
_USUAL_CARDS, _MOST_RANKED = 3, 20
_SHORTEST_LINE_TOKENS = 8
_SHORTLISTED_FOR_EACH = 2


def choose(index: Index, question: ParsedQuery, approved_only: bool = False) -> list[Briefed]:
    """The lessons that apply, best first, and then the rules in scope. `briefing_of` fits them to the budget."""
    query, reasons = question.query, Reasons(index.model)
    ranking = rank(index, question, min(query.limit or USUAL_LIMIT, _MOST_RANKED), approved_only)
    lessons, cards_left = [], query.limit or _USUAL_CARDS
    for each in ranking.applying:
        is_card = each.is_clear and cards_left > 0
        cards_left -= is_card
        lessons.append(_applying(index, question, each, reasons, is_card))
    wanted = (query.limit or query.budget // _SHORTEST_LINE_TOKENS + len(lessons)) - len(lessons)
    if wanted > 0 and _lists_rules(question, ranking):
        lessons += islice(_rules(index, question, ranking, wanted), wanted)
    return lessons


def _lists_rules(question: ParsedQuery, ranking: Ranking) -> bool:
    """Words that no lesson bears on may be small talk, and an error is no new work."""
    query = question.query
    is_work = bool(question.paths or query.overview or ranking.is_about_the_task)
    return is_work and query.rules and not query.advice


def _applying(
    index: Index, question: ParsedQuery, found: Likeness, reasons: Reasons, is_card: bool
) -> Briefed:
    entry = index.entries[found.row]
    replaces = [index.entries[row].id for row in index.tagged("replaced by", entry.number)]
    text = (
        card_of(entry, replaces)
        if is_card
        else line_of(entry, not _is_about_its_scope(index, question, found.row))
    )
    lesson = briefed(entry, text, reasons.of(entry, found.matches), found.parts, question.query.explain)
    lesson.form, lesson.replaces = "card" if is_card else "line", replaces
    return lesson


def _rules(index: Index, question: ParsedQuery, ranking: Ranking, wanted: int) -> Iterator[Briefed]:
    """Of a large store, only the weightiest and those most like the files are looked at closely."""
    overview, entries = index.overview(), index.entries
    rows = overview.rules if question.paths else overview.general_rules
    applying = {each.row for each in ranking.applying}
    weightiest = rows[ranking.allowed[rows]][: _SHORTLISTED_FOR_EACH * wanted + len(applying)].tolist()
    nearest = [row for row in ranking.nearest if entries[row].is_rule]
    places, least = rules.Places(question.paths), min(ranking.likeness.values(), default=0)
    standings = {} if question.paths else overview.standings
    for row in (shortlist := {*weightiest, *nearest} - applying).difference(standings):
        likeness = ranking.likeness.get(row, least) - least
        standings[row] = rules.standing_of(entries[row], places, overview.latest, likeness)
    room = question.query.budget * CHARACTERS_PER_TOKEN
    reason = "a rule for these files" if question.paths else "a general rule"
    for row in sorted(shortlist, key=standings.__getitem__):
        line = line_of(entry := entries[row], not _is_about_its_scope(index, question, row))
        yield briefed(entry, line, with_standing(reason, entry), standings[row][1], question.query.explain)
        if (room := room - len(line)) < 0:
            return


def _is_about_its_scope(index: Index, question: ParsedQuery, row: int) -> bool:
    """Then a line need not say where it holds."""
    scopes = index.scope.values
    return bool(question.paths) and all(index.scopes.covering(path)[scopes[row]] for path in question.paths)
