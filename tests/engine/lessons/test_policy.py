import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from okl.base.times import DAY
from okl.engine.lessons.policy import Evidence, MaintainerAction, Opinion, SourceFact, Thresholds, decide
from okl.engine.lessons.values import LIVE


def source(pr=1, pull="merged", **facts):
    return SourceFact(pr=pr, pull=pull, **{"author": f"reviewer{pr}", **facts})


def state(*sources, now=0, thresholds=None, **evidence):
    return decide(Evidence(sources=sources, **evidence), thresholds or Thresholds(), now).state


def against(count):
    return [Opinion(f"critic{n}", False, n) for n in range(count)]


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ([source(pull="open")], "quarantined"),
        ([source(trusted=False)], "quarantined"),
        ([source(pull="closed")], "discarded"),
        ([source(withdrawn=True)], "discarded"),
        ([source(pull="closed"), source(2, "open")], "quarantined"),
        ([source()], "candidate"),
        ([source(applied=True)], "candidate"),
        ([source(), source(2)], "candidate"),
        ([source(), source(), source()], "candidate"),
        ([source(), source(2), source(3, "open")], "candidate"),
        ([source(), source(2), source(3, trusted=False)], "candidate"),
        ([source(), source(2), source(3, reverted=True)], "candidate"),
        ([source(), source(2), source(3)], "active"),
        ([source(), source(2, applied=True)], "active"),
        ([source(reverted=True)], "disabled"),
        ([source(verdict="skip"), source(2, "open")], "quarantined"),
        ([source(verdict="unsure")], "discarded"),
        ([source(verdict="unsure"), source(2, verdict="unsure")], "candidate"),
    ],
)
def test_sources_decide_the_state(sources, expected):
    assert state(*sources) == expected


def test_a_thumb_promotes_a_repeated_lesson_only_from_a_merged_thread():
    assert state(source(), source(2), opinions=[Opinion("ann", True, 0)]) == "active"
    assert state(source(), source(2), opinions=[Opinion("ann", True, 0, unmerged=True)]) == "candidate"
    assert state(source(), opinions=[Opinion("ann", True, 0)]) == "candidate"


def test_objections_disable_when_they_outweigh_the_support():
    assert state(source(), opinions=against(2)) == "candidate"
    assert state(source(), opinions=against(3)) == "disabled"
    assert state(source(applied=True), opinions=against(3)) == "candidate"
    assert state(source(applied=True), opinions=against(4)) == "disabled"


def test_a_person_counts_once_with_their_latest_opinion():
    assert state(source(), opinions=[Opinion("ann", False, at) for at in range(5)]) == "candidate"
    assert state(source(), opinions=[*against(3), Opinion("critic0", True, 9)]) == "candidate"


def test_a_maintainers_word_outranks_the_counts_until_another_changes_it():
    approve, disable, enable = (
        MaintainerAction("approve", "ann", 1),
        MaintainerAction("disable", "bob", 2),
        MaintainerAction("enable", "ann", 3),
    )
    assert state(source(), opinions=against(9), actions=[approve]) == "active"
    assert state(source(), source(2), source(3), actions=[approve, disable]) == "disabled"
    assert state(source(), actions=[approve, disable, enable]) == "active"
    assert state(source(), opinions=against(9), actions=[disable, enable]) == "candidate"


def test_only_an_idle_candidate_expires():
    assert state(source(), now=89 * DAY) == "candidate"
    assert state(source(), now=90 * DAY) == "disabled"
    assert state(source(), now=90 * DAY, last_activity=DAY) == "candidate"
    assert state(source(), source(2), source(3), now=900 * DAY) == "active"
    assert state(recorded_by="ann", now=900 * DAY) == "active"


def test_thresholds_are_settings():
    assert state(source(), source(2), thresholds=Thresholds(promote_pulls=2)) == "active"


people, times, flags = st.sampled_from("abcde"), st.integers(0, 3), st.booleans()
sources = st.builds(
    SourceFact,
    pr=st.integers(1, 4),
    author=people,
    verdict=...,
    trusted=flags,
    withdrawn=flags,
    reverted=flags,
    applied=flags,
)
actions = st.builds(
    MaintainerAction,
    person=people,
    at=times,
    value=st.sampled_from(["quarantined", "active"]),
    unmerged=flags,
)
evidences = st.builds(
    Evidence,
    sources=st.lists(sources, max_size=6),
    opinions=st.lists(st.builds(Opinion, person=people, at=times, unmerged=flags), max_size=8),
    actions=st.lists(actions, max_size=3),
)


@given(evidences, st.randoms(use_true_random=False))
def test_order_and_duplicates_do_not_matter(evidence, random):
    def jumbled(facts):
        repeated = [*facts, *random.sample(facts, len(facts) // 2)]
        return random.sample(repeated, len(repeated))

    other = Evidence(
        sources=jumbled(evidence.sources),
        opinions=jumbled(evidence.opinions),
        actions=jumbled(evidence.actions),
    )
    first, second = (decide(each, Thresholds(), 0) for each in (evidence, other))
    assert (first.state, first.reason) == (second.state, second.reason)


@given(evidences)
def test_nothing_is_live_without_a_trusted_merged_source(evidence):
    doubtful = [s for s in evidence.sources if not s.trusted or s.pull != "merged" or s.withdrawn]
    assert decide(replace(evidence, sources=doubtful), Thresholds(), 0).state not in LIVE


@given(evidences, sources)
def test_an_unmerged_thread_never_changes_a_live_lesson(evidence, newcomer):
    before = decide(evidence, Thresholds(), 0)
    more = replace(
        evidence,
        sources=[*evidence.sources, replace(newcomer, pr=9, pull="open")],
        opinions=[*evidence.opinions, Opinion("z", True, 9, unmerged=True)],
        actions=[*evidence.actions, MaintainerAction("approve", "z", 9, unmerged=True)],
    )
    after = decide(more, Thresholds(), 0)
    assert after == before or not {before.state, after.state} & set(LIVE)
