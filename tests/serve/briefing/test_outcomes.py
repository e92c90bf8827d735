import pytest
from sqlalchemy import select

from okl.admin.triage.decisions import decide
from okl.admin.triage.queues import QUEUES
from okl.base.times import DAY
from okl.records.access.tokens import ADMIN
from okl.serve.briefing.log import write_log
from okl.serve.briefing.tables import LoggedBriefing
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, SHELL_TASK, briefed
from tests.support.deliveries import REPEATS, merged_advice


def report(okl, lesson, outcome, token=None, **fields):
    body = {"repo": "acme/shop", "lesson_id": lesson, "outcome": outcome, **fields}
    return okl.post("/outcomes", body, **({"token": token} if token else {}))


def logged(okl):
    write_log(okl.service)
    with okl.service.read() as db:
        return db.scalars(select(LoggedBriefing)).all()


def test_the_log_holds_ids_and_scores_and_is_pruned(okl_on_both):
    okl = okl_on_both
    lesson = okl.record(**CLOCK)
    briefed(okl, task=CLOCK_TASK, channel="hook")
    briefed(okl, task=CLOCK_TASK, log=False)
    [row] = logged(okl)
    assert (row.channel, list(row.scores)) == ("hook", [lesson])
    assert "invoice" not in repr(vars(row))
    okl.advance(91 * DAY)
    assert logged(okl) == []
    assert okl.get("/stats", repo="acme/shop")["never_shown"]["count"] == 0


def test_a_lesson_that_helped_wins_a_tie(okl):
    first, second = okl.record(**CLOCK), okl.record(**CLOCK)
    assert briefed(okl, task=CLOCK_TASK) == [first, second]
    report(okl, second, "helped", okl.token("agent"))
    assert briefed(okl, task=CLOCK_TASK) == [second, first]


def test_a_maintainers_wrong_stops_a_lesson_until_someone_decides_and_an_agents_does_not(okl):
    okl.send(*merged_advice(1))
    token = okl.token("maintainer")
    report(okl, "L-1", "wrong", okl.token("agent"))
    assert report(okl, "L-1", "wrong", token, by_agent=True)["state"] == "candidate"
    assert report(okl, "L-1", "wrong", token)["state"] == "disabled"
    assert briefed(okl, task="call os.system") == []
    with okl.service.write() as db:
        [item] = QUEUES["dropped"].first(db, 1, 10)
        decide(db, ADMIN, "dropped", item.key, "accept")
    assert okl.states() == ["active"]


@pytest.mark.parametrize(("outcome", "state"), [("irrelevant", "disabled"), ("helped", "candidate")])
def test_a_candidate_that_is_briefed_and_never_helps_expires(okl, outcome, state):
    okl.send(*merged_advice(1))
    okl.advance(60 * DAY)
    assert briefed(okl, task="call os.system") == ["L-1"]
    write_log(okl.service)
    report(okl, "L-1", outcome, okl.token("agent"))
    okl.advance(31 * DAY)
    assert okl.states() == [state]


def test_stats_show_repeats_and_lessons_that_do_no_good(okl_on_both):
    okl = okl_on_both
    okl.send(*merged_advice(1))
    later = merged_advice(2, REPEATS[1])
    later[0]["payload"]["comment"] |= dict.fromkeys(("created_at", "updated_at"), "2099-01-01T00:00:00Z")
    okl.send(*later)
    useless, unseen = okl.record(**CLOCK), okl.record("Keep the changelog sorted", paths=["CHANGES"])
    listed = okl.record("Sign your commits")
    assert listed in briefed(okl, task=SHELL_TASK)
    briefed(okl, task=CLOCK_TASK, channel="mcp")
    for _ in range(3):
        report(okl, "L-1", "helped")
    report(okl, useless, "irrelevant")

    stats = okl.get("/stats", repo="acme/shop")
    assert stats["briefings_by_channel"] == {"api": 1, "mcp": 1}
    assert stats["outcomes"] == {"helped": 1, "irrelevant": 1, "wrong": 0}
    assert [(s["id"], s["raised_before"], s["raised_after"]) for s in stats["repeated"]["items"]] == [
        ("L-1", 1, 1)
    ]
    assert [each["id"] for each in stats["never_shown"]["items"]] == [unseen]
    assert [each["id"] for each in stats["never_useful"]["items"]] == [useless]
