from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from okl.engine.detectors.levels import HAS_EARNED_BLOCK, LEVELS, DetectorThresholds, Standing, decide
from okl.engine.lessons.values import State

PROVEN = Standing(lesson_state="active", passed_backtest=True, objected_pulls=3)


def level(standing):
    return decide(standing, DetectorThresholds())[0]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "warn"),
        ({"blocks_already": True, "passed_backtest": False}, "block"),
        ({"blocks_already": True, "passed_backtest": False, "failed_backtest": True}, "shadow"),
        ({"blocks_already": True, "findings": 1, "dismissed": 1}, "warn"),
        ({"lesson_state": "candidate", "repeated": True}, "warn"),
        ({"findings": 1, "dismissed": 1}, "warn"),
        ({"findings": 10, "dismissed": 1}, "warn"),
        ({"findings": 10, "dismissed": 2}, "shadow"),
        ({"passed_backtest": False}, "shadow"),
        ({"lesson_state": "candidate"}, "shadow"),
        ({"ordered": "warn"}, "warn"),
        ({"ordered": "block", "passed_backtest": False}, "block"),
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
    repeated=st.booleans(),
    ordered=st.sampled_from([None, *LEVELS]),
    findings=st.integers(5, 30),
    dismissed=st.integers(0, 4),
)


@settings(derandomize=True)
@given(standings)
def test_a_dismissal_never_raises_a_level(standing):
    after = replace(standing, dismissed=standing.dismissed + 1)
    assert LEVELS.index(level(after)) <= LEVELS.index(level(standing))


@settings(derandomize=True)
@given(standings)
def test_only_a_maintainer_makes_one_block(standing):
    assert level(standing) != "block" or standing.ordered == "block"


@pytest.mark.parametrize(
    "lacking",
    [
        {"objected_pulls": 2},
        {"let_through_pulls": 3},
        {"findings": 1, "dismissed": 1},
        {"lesson_state": "candidate", "repeated": True},
    ],
)
def test_what_it_takes_to_be_offered_for_blocking(lacking):
    assert decide(PROVEN, DetectorThresholds()) == ("warn", HAS_EARNED_BLOCK)
    assert decide(replace(PROVEN, **lacking), DetectorThresholds()) == ("warn", "it passed a backtest")
