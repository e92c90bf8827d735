"""The short cuts that a large store takes give what the long way would."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from okl.engine.briefing import signals
from okl.engine.briefing.index import Index
from okl.engine.briefing.model import load_model
from okl.engine.briefing.postings import Postings
from okl.engine.lessons.values import Example
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, adding, ask, held

MISTAKE = "stamp = datetime.utcnow()"
ROWS = st.lists(st.sets(st.integers(0, 12), max_size=5), max_size=20)


@given(st.lists(ROWS, max_size=6), st.sets(st.integers(0, 120)))
def test_postings_hold_what_was_added_through_merges_and_sweeps(batches, dropped):
    postings, rows = Postings(), []
    for batch in batches:
        terms = np.array([term for row in batch for term in row], np.uint32)
        postings.add(list(map(len, batch)), terms, (terms + 1).astype(np.float16))
        rows += batch
    postings.keep(np.array([row not in dropped for row in range(len(rows))], bool))
    rows = [terms for row, terms in enumerate(rows) if row not in dropped]
    wanted = [[(term + 1) * (term in terms) for terms in rows] for term in range(14)]
    lists, walked = postings.find(np.arange(14, dtype=np.uint32)), np.zeros((14, len(rows)))
    found = lists.walk(None)
    walked[found.asked, found.rows] = found.weights
    assert walked.tolist() == lists.weights_in(np.arange(14), np.arange(len(rows))).tolist() == wanted
    assert lists.lengths.tolist() == np.count_nonzero(walked, axis=1).tolist()


@pytest.fixture(scope="module")
def crowded():
    example = Example("shop/other.py", "now = load(the_order, stamp)")
    fillers = [
        held(1, title=f"Check the {word} now when you add to the order", example=example) for word in "abc"
    ]
    index, clock = Index(load_model()), held(1, **CLOCK, example=Example("shop/clock.py", MISTAKE))
    index.put([clock])
    for start in (2, 3002):
        index.put(
            [
                (replace(fillers[n % 3][0], id=f"L-{n}", number=n), fillers[n % 3][1])
                for n in range(start, start + 3000)
            ]
        )
    return index


@pytest.mark.parametrize(
    "query",
    [{"task": CLOCK_TASK}, {"diff": adding("shop/a.py", *["x = 1"] * 40, MISTAKE)}],
    ids=["task", "diff"],
)
def test_the_one_lesson_among_thousands_is_found_with_the_same_score(crowded, query, monkeypatch):
    quick = ask(crowded, **query)[0]
    monkeypatch.setattr(signals, "_SHORT_LIST", 10**6)
    monkeypatch.setattr(signals, "_POOL", 10**6)
    full = ask(crowded, **query)[0]
    assert (quick.id, full.id) == ("L-1", "L-1") and quick.score == pytest.approx(full.score, abs=0.1)
