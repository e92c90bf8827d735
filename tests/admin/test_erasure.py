"""Marked words go in by every route. After an erasure they are nowhere, and nothing brings them back."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import select

from okl.admin.erasure import remains
from okl.base.times import HOUR
from okl.platform.store.base import Base
from tests.fake_github.scene import Scene
from tests.learn.github.talk import review
from tests.support.deliveries import ADVICE, REPEATS, Pull, merged_advice
from tests.support.harness import TOKEN, InProcess


@pytest.fixture
def okl(okl_on_both):
    return okl_on_both


def holding(okl, *words):
    """The tables, SQLite files and clients' snapshots in which any of the words stands."""
    with okl.service.read() as db:
        places = {
            name: str([tuple(row) for row in db.execute(select(table))])
            for name, table in Base.metadata.tables.items()
        }
    for file in Path(okl.service.settings.home).glob("okl.db*"):
        if not file.name.endswith("-shm"):
            places[file.name] = contents(file)
    for repo in okl.get("/repos"):
        for route in ("/snapshot", "/gate/rules"):
            places[f"{route} {repo}"] = str(okl.request("GET", route, repo=repo).content)
    return sorted((place, word) for place, text in places.items() for word in words if word in text.lower())


def contents(file):
    """Through another process: closing a database's file here would drop SQLite's locks on it."""
    return subprocess.run(["cat", file], capture_output=True, check=True).stdout.decode("latin-1")


def replay(okl, deliveries):
    lines = "\n".join(map(json.dumps, deliveries))
    reply = okl.http.post("/api/v1/replay", content=lines, headers={"Authorization": f"Bearer {TOKEN}"})
    okl.settle()
    return reply.json()


def erase(okl, login="leaver"):
    return okl.post("/erase/person", {"login": login})


def test_erasing_a_repository_leaves_nothing_of_it_and_all_of_the_others(okl):
    history = merged_advice(1, repo="acme/doomed", path="src/doomed.py")
    okl.send(*history, *merged_advice(1))
    okl.post(f"/lessons/{okl.record('A doomed rule', repo='acme/doomed')}/share")
    token = okl.token("maintainer", "acme/doomed", "acme/shop")
    assert okl.request("POST", "/erase/repo", {"repo": "acme/doomed"}, token).status_code == 403
    okl.post("/erase/repo", {"repo": "acme/doomed"})
    assert holding(okl, "doomed") == []
    okl.send(*history)
    assert "`okl github add acme/doomed`" in replay(okl, history)["refused"]["1"]
    okl.advance(HOUR)
    assert holding(okl, "doomed") == []
    assert (okl.states(), okl.get("/repos", token=token)) == (["candidate"], ["acme/shop"])
    assert okl.post("/brief", {"repo": "acme/shop", "task": "a doomed rule"})["lessons"] == []
    okl.post("/github/add", {"repo": "acme/doomed"})
    assert replay(okl, history)["refused"] == {}
    assert okl.states("acme/doomed") == ["candidate"]


def test_an_erased_repository_stays_out_under_a_new_name_and_before_github_mentions_it(okl):
    okl.record("Named by an admin", repo="acme/early")
    okl.send(*(history := merged_advice(1)))
    for name in ("acme/early", "acme/shop"):
        okl.post("/erase/repo", {"repo": name})
    for delivery in history:
        delivery["payload"]["repository"]["full_name"] = "acme/renamed"
    okl.send(*history, *merged_advice(1, repo="acme/early"))
    assert okl.get("/repos") == []


@pytest.mark.parametrize("connect", [Scene.connect_app, Scene.connect_token])
def test_a_connected_repository_stays_gone_and_comes_back_as_it_was_left(okl, github, connect):
    scene = connect(Scene(okl, github))
    okl.post("/repo/settings", {"repo": "acme/shop", "settings": {"replies": "silent"}})
    review(scene.repo, f"{ADVICE} Zebras agree.", by="noor")[0].merge()
    scene.advance(61)
    erase(okl, "noor")
    okl.post("/erase/repo", {"repo": "acme/shop"})
    review(scene.repo)[0].merge()
    scene.advance(HOUR).advance(HOUR)
    assert holding(okl, "acme/shop") == []
    okl.post("/github/add", {"repo": "acme/shop"})
    scene.advance(61)
    _, comment = review(scene.repo)
    scene.advance(61)
    assert (okl.states(), comment.bot_replies, holding(okl, "zebra", "noor")) == (["candidate"], [], [])


def test_erasing_a_person_removes_their_words_and_name_but_keeps_their_decisions(okl):
    history = merged_advice(1, f"/okl remember {REPEATS[0]} Zebras agree.", by="Leaver")
    history += merged_advice(2, REPEATS[1])
    pull = Pull("acme/shop", 3, author="leaver", title="Feed the zebras", body="Zebras are hungry.")
    pull.pull["head"] |= {"ref": "Leaver-patch-1", "repo": {"id": 7, "full_name": "leaver/shop"}}
    other = pull.comment("/okl remember Sort imports.")
    history += [pull.say("/okl remember Zebras come first.", "leaver"), other]
    history += [pull.reply(other, "/okl forget zebras say so", "leaver"), pull.merge()]
    still_open = Pull("acme/shop", 4, title="Finish what leaver began")
    still_open.pull["head"]["ref"] = "fix/leaver_idea"
    history += [still_open.comment("/okl remember Name threads."), still_open.review("Zebras!", "leaver")]
    commit = {"id": "a" * 40, "message": "Tidy", "author": {"name": "Zebra Keeper", "username": "leaver"}}
    pushed = {"repository": pull.repository, "ref": "refs/heads/main", "commits": [commit]}
    history.append({"event": "push", "delivery": "pushed", "payload": pushed})
    okl.send(*history)
    okl.advance(60)
    assert {place for place, _ in holding(okl, "leaver", "zebra")} >= {"briefing_entries", "pulls", "signals"}
    assert erase(okl, "@Leaver") == {"comments": 4}
    assert holding(okl, "leaver", "zebra") == []
    okl.send(*history)
    replay(okl, history)
    okl.advance(HOUR)
    assert holding(okl, "leaver", "zebra") == []
    assert [(each["state"], [s["pr"] for s in each["sources"]]) for each in okl.lessons()] == [
        ("candidate", [2]),
        ("disabled", [3]),
        ("quarantined", [4]),
    ]


def test_deliveries_that_wait_lose_only_the_erased_persons_part(okl):
    pull = Pull("acme/shop", 1, author="leaver", title="Zebras")
    for delivery in (pull.comment(ADVICE), pull.say("/okl remember Zebras first.", "leaver"), pull.merge()):
        okl.deliver(delivery)
    erase(okl)
    okl.settle()
    assert (holding(okl, "leaver", "zebra"), okl.states()) == ([], ["candidate"])


def test_their_edits_give_way_to_the_words_of_others(okl):
    okl.send(*merged_advice(1))
    learned, recorded, reworded = okl.lessons()[0], okl.record("Sort imports"), okl.record("Name threads")
    pull = Pull("acme/shop", 2)
    for lesson in (learned["id"], recorded, reworded):
        okl.send(pull.say(f"/okl edit {lesson} Zebras want {lesson}. They are striped.", "leaver"))
    okl.send(pull.say(f"/okl edit {reworded} Name every thread.", "second"))
    okl.post(f"/lessons/{learned['id']}/share")
    erase(okl)
    okl.advance(HOUR)
    assert holding(okl, "leaver", "zebra", "striped") == []
    assert [each["title"] for each in okl.lessons()] == [
        learned["title"],
        "Sort imports",
        "Name every thread",
    ]
    erase(okl, "second")
    assert okl.show(reworded)["title"] == "Name threads"


def test_what_they_recorded_shared_or_had_merged_goes_with_its_detector(okl):
    kept = okl.record("Sort imports")
    token = okl.post("/tokens", {"name": "Leaver", "role": "maintainer", "repos": None})["token"]
    detector = {"kind": "regex", "pattern": "zebra_call", "level": "block"}
    recorded = okl.post(
        "/lessons", {"repo": "acme/shop", "title": "Mind the zebras", "detector": detector}, token=token
    )["id"]
    okl.post(
        "/outcomes",
        {"repo": "acme/shop", "lesson_id": kept, "outcome": "helped", "note": "zebra"},
        token=token,
    )
    advice = "Never call `zebra.run()` in this project. Always use `horse.run()` instead."
    okl.send(*merged_advice(1, advice, by="leaver", hunk="@@ -0,0 +1,1 @@\n+zebra.run(command)"))
    okl.send(*merged_advice(2, "/okl remember Stripes are for zebras.", by="leaver"))
    _, _, shared, merged = (each["id"] for each in okl.lessons())
    okl.post(f"/lessons/{merged}/merge", {"into": kept})
    for lesson in (recorded, shared):
        okl.post(f"/lessons/{lesson}/share")
    okl.record("Another repository's", repo="acme/other")
    okl.advance(HOUR)
    okl.call("DELETE", "/tokens/Leaver")
    assert {("detectors", "zebra"), ("/snapshot acme/other", "zebra")} <= set(holding(okl, "zebra"))
    erase(okl)
    assert holding(okl, "leaver", "zebra") == []
    okl.advance(HOUR)
    assert [each["id"] for each in okl.lessons() if each["state"] in ("active", "candidate")] == [kept]


def test_a_detector_that_other_reviewers_support_stays(okl):
    for number, by in enumerate(["leaver", "ana", "ben"], 1):
        okl.send(*merged_advice(number, REPEATS[number - 1], by=by))
    before = okl.get("/lessons/L-1/detector")["pattern"]
    erase(okl)
    assert okl.get("/lessons/L-1/detector")["pattern"] == before


def test_a_later_command_does_not_take_back_their_decision(okl):
    lesson, pull = okl.record("Sort imports"), Pull("acme/shop", 1)
    okl.send(pull.say(f"/okl forget {lesson}", "leaver"))
    erase(okl)
    okl.send(pull.say("/okl help"))
    assert okl.states() == ["disabled"]


def test_our_own_comments_do_not_keep_their_words_and_what_they_say_later_counts(okl, github):
    scene = Scene(okl, github).connect_app()
    pull, comment = review(scene.repo, "/okl remember Zebras come first.", by="noor")
    scene.settle()
    assert "Zebras" in comment.bot_replies[0].body
    erase(okl, "noor")
    okl.post("/backfill", {"repo": "acme/shop"})
    scene.advance(HOUR).advance(HOUR)
    assert holding(okl, "zebra", "noor") == []
    pull.comment(ADVICE, by="noor")
    scene.settle()
    assert okl.states() == ["quarantined"]


def test_a_file_that_cannot_be_rewritten_is_reported_and_tried_again(tmp_path, monkeypatch):
    with InProcess(tmp_path) as okl:
        okl.send(*merged_advice(1, "/okl remember Zebras come first.", by="leaver"))
        with monkeypatch.context() as patch:
            patch.setattr(remains, "_rewrite_sqlite", lambda service: "the disk is full")
            reply = okl.request("POST", "/erase/person", {"login": "leaver"})
        assert (reply.status_code, "the disk is full" in reply.text) == (503, True)
        assert holding(okl, "zebra") != []
        okl.advance(HOUR)
        assert holding(okl, "zebra") == []


@pytest.mark.parametrize("role", ["admin", "agent"])
def test_a_client_drops_its_copies_of_an_erased_repository(server, role):
    server.record("Mind the zebras", detector={"kind": "regex", "pattern": "zebra_call", "level": "block"})
    token = TOKEN if role == "admin" else server.token(role, "acme/shop")
    refresh = [sys.executable, "-m", "okl.local.agents.refresh", server.folder, "acme/shop"]
    subprocess.run(refresh, env=server.client_env(token=token), check=True)

    def copies():
        files = (server.folder / "client").rglob("*")
        return [file for file in files if file.is_file() and b"zebra" in file.read_bytes()]

    assert len(copies()) == 2
    assert "okl github add acme/shop" in server.cli("erase", "repo", "acme/shop", "--yes").stdout
    assert "Mind the" not in server.cli("brief", "--task", "mind the zebras", token=token).stdout
    assert copies() == []
