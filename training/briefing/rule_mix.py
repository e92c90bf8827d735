"""Fit the order of a briefing's lines: `python -m training.briefing.rule_mix OKL_DB...`.

Each file is the SQLite store of a history that a reader has read. Whenever a lesson was raised again, the
store is wound back to an earlier day, and that lesson should lead the rules in scope.
"""

import json
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np

from okl.base.times import DAY
from okl.engine.briefing.features import features_of
from okl.engine.briefing.index import Index
from okl.engine.briefing.model import load_model
from okl.engine.briefing.question import read_query
from okl.engine.briefing.ranking import rank
from okl.engine.briefing.rules import RULE_MIX_FILE, Places, signals_of
from okl.engine.briefing.values import Entry, Query
from okl.engine.lessons.values import Draft
from training.briefing.cases import Case, fit_weights, hit_rate
from training.briefing.corpus import Thread, continued, diff_of

_STEP, _MOST_SOURCES, _LINES_BEFORE = 30 * DAY, 12, 25
# A reader that sees a point repeated is likelier to keep its first mention, which flatters lessons seen once.
_LEAST = {"repeats": 0.5}
_MENTIONS = """
    SELECT s.lesson_id, s.pr, s.created_at, p.merged_at, c.path, c.diff_hunk, s.wording
    FROM sources s
    JOIN lessons l ON l.id = s.lesson_id
    JOIN pulls p ON p.repo_id = s.repo_id AND p.number = s.pr
    JOIN comments c ON c.repo_id = s.repo_id AND c.kind = s.kind AND c.github_id = s.comment_id
    WHERE l.state IN ('active', 'candidate', 'retired') AND s.wording IS NOT NULL AND c.diff_hunk != ''
    ORDER BY s.created_at
"""


@dataclass
class Mention:
    lesson: int
    pr: int
    at: float
    merged_at: float | None
    path: str
    hunk: list[str]
    draft: Draft


def mentions_in(store: Path) -> list[Mention]:
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as db:
        return [
            Mention(
                *(lesson, pr, at, merged_at, path),
                hunk=Thread(pr, path, hunk.split("\n"), [], []).hunk[-_LINES_BEFORE:],
                draft=msgspec.json.decode(wording, type=Draft),
            )
            for lesson, pr, at, merged_at, path, hunk, wording in db.execute(_MENTIONS)
        ]


def index_before(mentions: list[Mention], day: float) -> Index:
    """Scopes are left out: a stored one was widened by later mentions, and would give them away."""
    known = defaultdict(list)
    for mention in reversed(mentions):
        if mention.merged_at and max(mention.at, mention.merged_at) < day:
            known[mention.lesson].append(mention)
    index, held = Index(load_model()), []
    for number, its in known.items():
        draft, latest, seen = its[-1].draft, its[:_MOST_SOURCES], len({mention.pr for mention in its})
        entry = Entry(
            **msgspec.structs.asdict(draft) | {"paths": (), "language": None},
            id=f"L-{number}",
            number=number,
            state="candidate",
            seen=seen,
            worded=True,
            raised_at=its[0].at,
            raised_on=tuple(mention.path for mention in latest),
        )
        examples = [mention.draft.example for mention in latest if mention.draft.example]
        titles = "\n".join(mention.draft.title for mention in latest)
        held.append((entry, features_of(draft.title, f"{draft.body}\n{titles}", examples, index.model)))
    index.put(held)
    return index


def repeats_in(store: Path) -> Iterator[tuple[Index, str, int]]:
    """What was known, a later change, and the lesson that its reviewer raised again."""
    mentions = mentions_in(store)
    for period, some in groupby(mentions, lambda mention: mention.at // _STEP):
        index = index_before(mentions, period * _STEP)
        for mention in (mention for mention in some if mention.lesson in index.rows):
            ending = Path(mention.path).suffix
            others = [m.hunk for m in mentions if m.pr != mention.pr and Path(m.path).suffix == ending]
            yield (
                index,
                diff_of(continued(mention.path, mention.hunk, others, int(mention.at))),
                mention.lesson,
            )


def case_of(index: Index, diff: str, lesson: int) -> tuple[list[str], Case]:
    question = read_query(Query(diff=diff), index.model)
    ranking, places = rank(index, question, 1), Places(question.paths)
    rows, least = np.flatnonzero(ranking.allowed).tolist(), min(ranking.likeness.values(), default=0)
    signals = [
        signals_of(
            index.entries[row], places, index.overview().latest, ranking.likeness.get(row, least) - least
        )
        for row in rows
    ]
    values = np.array([list(each.values()) for each in signals], np.float32)
    return list(signals[0]) if signals else [], Case(values, np.array(rows) == index.rows[lesson], {})


def main(stores: list[Path]) -> None:
    found = [case_of(*repeat) for store in stores for repeat in repeats_in(store)]
    names = next(names for names, _ in found if names)
    cases = [case for _, case in found if case.right.any()]
    weights = fit_weights(cases, [_LEAST.get(name, -np.inf) for name in names])
    print(f"Of {len(cases)} repeats, in the first 10: {hit_rate(cases, weights, 10):.2f}")
    mix = {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}
    RULE_MIX_FILE.write_text(json.dumps(mix, indent=2) + "\n")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
