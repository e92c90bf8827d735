from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from okl.engine.detectors.levels import LEVELS, DetectorThresholds, Standing, decide
from okl.engine.lessons.values import State

PROVEN = Standing(lesson_state="active", passed_backtest=True, objected_pulls=3)


def level(standing):
    return decide(standing, DetectorThresholds())[0]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "block"),
        ({"objected_pulls": 2}, "warn"),
        ({"let_through_pulls": 2}, "block"),
        ({"let_through_pulls": 3}, "warn"),
        ({"by_model": True}, "warn"),
        ({"findings": 1, "dismissed": 1}, "warn"),
        ({"findings": 10, "dismissed": 1}, "warn"),
        ({"findings": 10, "dismissed": 2}, "shadow"),
        ({"passed_backtest": False}, "shadow"),
        ({"lesson_state": "candidate"}, "shadow"),
        ({"ordered": "warn"}, "warn"),
        ({"ordered": "block", "passed_backtest": False, "by_model": True}, "block"),
        ({"ordered": "block", "findings": 9, "dismissed": 9}, "block"),
        ({"ordered": "block", "findings": 10, "dismissed": 2}, "warn"),
        ({"ordered": "block", "lesson_state": "quarantined"}, "shadow"),
    ],
)
def test_levels(changes, expected):
    assert level(replace(PROVEN, **changes)) == expected


standings = st.builds(
    Standing,
    lesson_state=st.sampled_from(get_args(State)),
    passed_backtest=st.booleans(),
    objected_pulls=st.integers(0, 5),
    by_model=st.booleans(),
    ordered=st.sampled_from([None, *LEVELS]),
    findings=st.integers(5, 30),
    dismissed=st.integers(0, 4),
)


@settings(derandomize=True)
@given(standings)
def test_a_dismissal_never_raises_a_level(standing):
    after = replace(standing, dismissed=standing.dismissed + 1)
    assert LEVELS.index(level(after)) <= LEVELS.index(level(standing))
