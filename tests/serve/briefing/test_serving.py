import pytest
from sqlalchemy import select

from okl.base.errors import Unavailable
from okl.engine.briefing.offline import brief_offline
from okl.records.repos.settings import change_settings
from okl.records.repos.tables import Repo
from okl.serve.briefing import entries, indexes
from tests.engine.briefing.lessons import CLOCK, CLOCK_TASK, SHELL_TASK, adding, briefed
from tests.support.deliveries import ADVICE, HUNK, REPEATS, Pull, merged_advice
from tests.support.harness import InProcess


def snapshot(okl, repo="acme/shop"):
    return okl.request("GET", "/snapshot", repo=repo).content


def found(okl, text, **options):
    return [
        lesson["id"] for lesson in okl.get("/search", **{"repo": "acme/shop", **options}, q=text)["items"]
    ]


def test_a_quarantined_lesson_is_briefed_only_on_its_own_pull_request_or_branch(okl_on_both):
    okl, pull = okl_on_both, Pull("acme/shop", 1)
    okl.send(comment := pull.comment(ADVICE, path="src/job.py", hunk=HUNK))
    branch = comment["payload"]["pull_request"]["head"]["ref"]
    assert briefed(okl, task=SHELL_TASK) == briefed(okl, task=SHELL_TASK, pr=2, branch="main") == []
    assert briefed(okl, task=SHELL_TASK, pr=1) == briefed(okl, task=SHELL_TASK, branch=branch) == ["L-1"]
    okl.send(pull.merge())
    [lesson] = okl.post("/brief", {"repo": "acme/shop", "task": SHELL_TASK})["lessons"]
    assert "A candidate, seen on 1 merged pull request" in lesson["card"]
    assert comment["payload"]["comment"]["html_url"] in lesson["card"]


def test_a_strangers_words_reach_no_agent(okl):
    okl.send(Pull("acme/shop", 1).comment(ADVICE, path="a.py", hunk=HUNK, by="passer-by", association="NONE"))
    assert found(okl, "subprocess") == ["L-1"]
    assert briefed(okl, task=SHELL_TASK, pr=1) == []
    assert found(okl, "subprocess", for_agent=True) == []
    assert found(okl, "subprocess", token=okl.token("agent", "acme/shop")) == []
    assert b"subprocess" not in snapshot(okl)


def test_every_merged_source_counts_and_no_open_one(okl):
    repeat = Pull("acme/shop", 2, author="another")
    okl.send(*merged_advice(1), repeat.comment(REPEATS[1], path="tools/deploy/release.py", hunk=HUNK))
    assert briefed(okl, paths=["tools/deploy/release.py"]) == []
    okl.send(repeat.merge())
    assert briefed(okl, paths=["tools/deploy/release.py"]) == ["L-1"]


def test_a_change_shows_in_the_next_briefing_of_every_process(tmp_path, database):
    with InProcess(tmp_path, **database) as one, InProcess(tmp_path, **database) as other:
        lesson = one.record(**CLOCK)
        assert briefed(other, task=CLOCK_TASK) == [lesson]
        one.call("PATCH", f"/lessons/{lesson}", {"title": "Avoid the shell", "body": ADVICE})
        assert (briefed(other, task=CLOCK_TASK), briefed(other, task=SHELL_TASK)) == ([], [lesson])
        one.post(f"/lessons/{lesson}/disable")
        assert briefed(other, task=SHELL_TASK) == []
        assert found(other, "shell") == found(other, lesson) == [lesson]
        assert found(other, "shell", state="active") == found(other, "giraffe") == []


def test_a_restart_reads_no_lessons_text_again(tmp_path, database, monkeypatch):
    with InProcess(tmp_path, **database) as first:
        lesson = first.record(**CLOCK)
        first.advance(10)
    monkeypatch.delattr(entries, "features_of")
    with InProcess(tmp_path, **database) as second:
        assert briefed(second, task=CLOCK_TASK) == [lesson]


def test_retired_lessons_are_a_warning_a_pointer_or_nothing(okl):
    wrong, replaced, obsolete, successor = (okl.record(**CLOCK) for _ in range(4))
    okl.post(f"/lessons/{wrong}/retire", {"kind": "wrong", "reason": "The store needs naive ones."})
    okl.post(f"/lessons/{replaced}/retire", {"kind": "replaced", "reason": "Reworded.", "by": successor})
    okl.post(f"/lessons/{obsolete}/retire", {"kind": "obsolete", "reason": "Gone."})
    request = {"repo": "acme/shop", "task": CLOCK_TASK}
    served = okl.post("/brief", request)
    cards = {lesson["id"]: lesson["card"] for lesson in served["lessons"]}
    assert set(cards) == {wrong, successor}
    assert "Found to be wrong" in cards[wrong]
    assert "The store needs naive ones." in cards[wrong]
    assert f"It replaces {replaced}." in cards[successor]
    assert brief_offline(snapshot(okl), request) == served


def test_a_shared_lesson_reaches_its_organisation_without_its_sources(okl_on_both):
    okl = okl_on_both
    okl.send(*merged_advice(1))
    okl.record(repo="acme/blog", **CLOCK)
    okl.record(repo="rival/blog", **CLOCK)
    assert briefed(okl, "acme/blog", task=SHELL_TASK) == []
    okl.post("/lessons/L-1/share")
    assert briefed(okl, "acme/blog", task=SHELL_TASK)[0] == "L-1"
    assert briefed(okl, "rival/blog", task=SHELL_TASK) == []
    assert b"acme/shop" not in snapshot(okl, "acme/blog")
    assert "acme/shop" not in okl.request("GET", "/search", repo="acme/blog", q="subprocess").text
    okl.post("/lessons/L-1/share", {"shared": False})
    assert briefed(okl, "acme/blog", task=SHELL_TASK) == []


def test_a_token_for_one_repository_gets_nothing_of_another(okl):
    lesson = okl.record(**CLOCK)
    okl.record(repo="acme/blog", **CLOCK)
    token, shop = okl.token("agent", "acme/blog"), {"repo": "acme/shop"}
    outcome = {"lesson_id": lesson, "outcome": "wrong"}
    replies = [
        okl.request("POST", "/brief", shop, token),
        okl.request("POST", "/outcomes", shop | outcome, token),
        okl.request("POST", "/outcomes", {"repo": "acme/blog", **outcome}, token),
        *(
            okl.request("GET", path, None, token, **shop, q="x")
            for path in ("/search", "/snapshot", "/stats")
        ),
    ]
    assert [reply.status_code for reply in replies] == [403, 403, 404, 403, 403, 403]


def test_an_unknown_repository_or_a_broken_diff_does_not_look_like_silence(okl):
    assert "has not heard of acme/shop" in okl.post("/brief", {"repo": "acme/shop", "task": "x"})["markdown"]
    okl.record(**CLOCK)
    reply = okl.request("POST", "/brief", {"repo": "acme/shop", "diff": "no diff at all"})
    assert reply.status_code == 400
    assert "not a unified diff" in reply.json()["detail"]


def test_a_snapshot_is_sent_again_only_after_a_change(okl):
    okl.record(**CLOCK)
    revision = okl.post("/brief", {"repo": "acme/shop"})["revision"]
    headers = {"Authorization": f"Bearer {okl.token('reader')}", "If-None-Match": revision}
    assert okl.http.get("/api/v1/snapshot?repo=acme/shop", headers=headers).status_code == 304
    okl.record("Another lesson")
    assert okl.http.get("/api/v1/snapshot?repo=acme/shop", headers=headers).status_code == 200
    with pytest.raises(Unavailable, match="cannot be read"):
        brief_offline(snapshot(okl)[:-9], {"task": CLOCK_TASK})


def test_advice_at_the_gate_needs_a_close_likeness(okl):
    okl.send(*merged_advice(1))
    assert briefed(okl, diff=adding("src/new.py", "os.system(backup)"), advice=True) == ["L-1"]
    assert briefed(okl, diff=adding("src/new.py", "total = price * count"), advice=True) == []


def test_a_team_can_have_only_approved_lessons_briefed(okl_on_both):
    okl, request = okl_on_both, {"repo": "acme/shop", "task": SHELL_TASK, "paths": ["src/new.py"]}
    okl.send(
        *(event for number, words in enumerate(REPEATS[:3], 1) for event in merged_advice(number, words))
    )
    recorded, before = okl.record(**CLOCK), okl.post("/brief", request)
    assert [(each["id"], each["state"]) for each in before["lessons"]] == [
        ("L-1", "active"),
        (recorded, "active"),
    ]
    with okl.service.write() as db:
        change_settings(db, db.scalars(select(Repo)).one(), {"approved_only": True})
    after = okl.post("/brief", request)
    assert [each["id"] for each in after["lessons"]] == [recorded]
    assert after["revision"] != before["revision"]
    assert brief_offline(snapshot(okl), request) == after
    okl.post("/lessons/L-1/approve")
    assert briefed(okl, **request) == ["L-1", recorded]


def test_an_index_that_was_pushed_out_comes_back(okl, monkeypatch):
    monkeypatch.setattr(indexes, "MOST_REPOS", 2)
    lessons = {repo: okl.record(repo=repo, **CLOCK) for repo in ("a/one", "a/two", "a/three")}
    for repo in [*lessons, *lessons]:
        assert briefed(okl, repo, task=CLOCK_TASK) == [lessons[repo]]


def test_a_task_that_is_read_in_part_says_so(okl):
    okl.record("Sort imports")
    [notice] = okl.post("/brief", {"repo": "acme/shop", "task": "sort the imports " * 2000})["notices"]
    assert "first and last 10,000 characters" in notice
