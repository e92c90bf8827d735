"""Curating, importing, operating and setting up through the dashboard's forms."""

import json

from okl.platform.jobs.tables import Job
from tests.app.dashboard.surfer import PRINTING, SHOP, Surfer, inputs, words
from tests.learn.github.talk import review
from tests.support.deliveries import REPEATS, merged_advice
from tests.support.harness import TOKEN


def test_a_lesson_is_curated_in_every_way_that_the_command_line_can(okl):
    okl.send(*merged_advice(1), *merged_advice(2, REPEATS[1]))
    other, surfer = okl.record("Keep shells out"), Surfer(okl)

    def after(action, **fields):
        surfer.do(f"/lessons/L-1/{action}", **fields)
        surfer.read("/lessons/L-1")
        return okl.show("L-1")

    assert after("approve", revision=inputs(surfer.read("/lessons/L-1"), "revision")[0])["state"] == "active"
    assert after("disable", reason="Noisy")["reason"] == "admin disabled it: Noisy."
    assert after("enable")["state"] == "active"
    assert after("share", shared="true")["shared"]
    assert not after("share", shared="false")["shared"]
    assert "related" in [link["kind"] for link in after("link", other=other)["links"]]
    assert after("unlink", other=other)["links"] == []
    assert "reported_helped" in [signal["kind"] for signal in after("outcome", outcome="helped")["signals"]]
    assert len(after("split", sources=[okl.show("L-1")["sources"][1]["id"]])["sources"]) == 1
    retired = after("retire", kind="replaced", other=other, reason="Better said")
    assert retired["replaced_by"] == other
    assert after("undo", change=retired["history"][-1]["id"])["state"] == "active"

    after("detector", kind="regex", pattern=r"os\.system", paths="src/**\r\n", within="code")
    after("detector/enforce", level="block")
    after("detector/dismiss", reason="In a test", pr="4")
    detector = okl.get("/lessons/L-1/detector")
    assert (detector["level"], detector["paths"], detector["findings"]) == (
        "block",
        ["src/**"],
        {"dismissed": 1},
    )
    after("detector/remove")
    assert okl.request("GET", "/lessons/L-1/detector").status_code == 404

    run = {"passed": True, "contents": ["0" * 64], "command_digest": "0" * 64, "command": "make lint"}
    okl.call("POST", "/proofs/L-1/runs", run | {"paths": ["src/**"]}, repo="acme/shop")
    assert "Proofs holds passed make lint" in words(surfer.read("/lessons/L-1"))
    after("proof/forget")
    assert okl.get("/proofs/L-1", repo="acme/shop")["standing"] is None
    assert after("merge", other=other)["state"] == "retired"


def test_a_lesson_is_recorded_and_an_edit_of_older_words_is_refused(okl):
    surfer = Surfer(okl, okl.token("maintainer", "acme/shop"))
    surfer.read(f"{SHOP}/lessons/new")
    surfer.do(
        f"{SHOP}/lessons", title="Close files", paths="src/**\r\n\r\n", before="a\r\nb", example_path="a.py"
    )
    lesson = okl.show("L-1")
    assert (lesson["paths"], lesson["example"]["before"]) == (["src/**"], "a\nb")
    okl.call("PATCH", "/lessons/L-1", {"body": "They leak."})
    assert (
        surfer.post(
            "/lessons/L-1/edit", title="Close all", body="Mine.", revision=lesson["revision"]
        ).status_code
        == 409
    )


def test_lessons_are_searched_filtered_and_paged(okl, monkeypatch):
    monkeypatch.setattr("app.dashboard.pages.lessons.PAGE_SIZE", 2)
    okl.send(*merged_advice(7, PRINTING))
    for title in ("Close sockets", "Close files", "Close cursors"):
        okl.record(title, kind="defect" if "files" in title else "rule")
    surfer = Surfer(okl)

    def found(**query):
        return [
            key.partition(":")[0]
            for key in inputs(surfer.read(f"{SHOP}/lessons", **query), "key", "checkbox")
        ]

    assert (found(), found(cursor="3")) == (["L-4", "L-3"], ["L-2", "L-1"])
    assert found(state="candidate") == found(pr="#7") == found(q="logger.info") == ["L-1"]
    for pull in ("7", "#7", "PR 7", "pr #7", "https://github.com/acme/shop/pull/7/files"):
        assert found(pr=pull) == found(q=pull) == ["L-1"], pull
    assert found(q="3") == found(q="l3") == ["L-3"]
    assert found(pr="last week") == found(pr="9" * 30) == []
    assert found(kind="defect") == found(q="close", kind="defect") == ["L-3"]
    assert sorted(found(q="close") + found(q="close", cursor="2")) == ["L-2", "L-3", "L-4"]
    for bad in ({"state": "happy"}, {"cursor": "-1"}):
        assert surfer.get(f"{SHOP}/lessons", **bad).status_code == 400


def test_a_shared_lesson_shows_its_words_and_nothing_of_its_origin(okl):
    okl.send(*merged_advice(41, repo="acme/vault", by="insider"))
    okl.post("/lessons/L-1/share")
    surfer = Surfer(okl, okl.token("maintainer", "acme/shop"))
    for page in (surfer.read("/lessons/L-1"), surfer.read(f"{SHOP}/lessons", q="subprocess")):
        assert "subprocess.run" in page and "vault" not in page and "insider" not in page
    assert surfer.get("/lessons/L-1/edit").status_code == 403


def test_an_import_is_previewed_first_and_the_export_holds_it(okl):
    surfer = Surfer(okl, okl.token("maintainer", "acme/shop"))
    files = {"files": ("AGENTS.md", "\ufeff- Always run the linter before you commit.\r\n".encode())}
    assert "1 new, 0 already known" in words(surfer.do(f"{SHOP}/import", files=files).text)
    assert okl.lessons() == []
    surfer.do(f"{SHOP}/import", files=files, folder="/web/", apply="true")
    okl.settle()
    [exported] = json.loads(surfer.read(f"{SHOP}/export"))["lessons"]
    assert "linter" in exported["lesson"]["title"] and "web" in exported["lesson"]["paths"][0]
    assert "as CSV" in surfer.post(f"{SHOP}/import", files={"files": ("a.xlsx", b"PK\x03\x04")}).text


def test_an_admin_runs_the_service(okl):
    okl.send(*merged_advice(1))
    with okl.service.write() as db:
        db.add(
            Job(
                name="sessions.prune",
                key="stuck",
                lane="core",
                priority=0,
                timer=False,
                attempts=5,
                queued_at=db.now,
                error="<b>It broke</b>",
            )
        )
    surfer = Surfer(okl)
    shown = words(surfer.read("/operations"))
    assert "<b>It broke</b>" in shown and "pull_request closed acme/shop" in shown
    surfer.do("/operations/retry")
    assert okl.get("/jobs/failed") == []

    assert surfer.post("/tokens", name="ci", role="agent").status_code == 400
    assert "no repository named" in surfer.post("/tokens", name="ci", role="agent", repos="acme/shpo").text
    okl.record("Close files", "acme/blog")
    surfer.do("/tokens", name="ci", role="agent", repos=["acme/shop", "acme/blog"])
    [secret] = [word for word in words(surfer.read("/tokens")).split() if word.startswith("okl_")]
    assert okl.get("/whoami", token=secret)["repos"] == ["acme/blog", "acme/shop"]
    assert secret in surfer.read("/tokens")
    surfer.do("/sign-in", token=TOKEN)
    surfer.arrive()
    assert secret not in surfer.read("/tokens")
    surfer.do("/tokens/revoke", name="ci")
    assert okl.get("/tokens") == []

    surfer.do(f"{SHOP}/settings", replies="silent")
    assert okl.get("/repo", repo="acme/shop")["settings"] == {
        "replies": "silent",
        "check_runs": False,
        "release_branches": "",
        "approved_only": False,
        "review": False,
    }
    surfer.do("/operations/erase-person", login="reviewer1", confirm="Reviewer1")
    assert okl.get("/status")["review_comments"] == 0
    assert surfer.post(f"{SHOP}/erase", confirm="acme").status_code == 400
    surfer.do(f"{SHOP}/erase", confirm="acme/shop")
    assert okl.get("/repos") == ["acme/blog"]


def test_a_personal_token_leads_from_nothing_to_the_first_lesson(okl, github):
    review(github.repo())[0].merge()
    surfer = Surfer(okl)
    assert surfer.get("/").headers["location"] == "/setup"
    assert surfer.post("/setup/github/token", token="wrong", address=github.url).status_code == 400
    surfer.do("/setup/github/token", token=github.token("admin"), address=github.url)
    surfer.do("/setup/github/add", repo="acme/shop")
    assert "Reading pull requests" in words(surfer.read("/setup"))
    okl.settle()
    shown = words(surfer.read("/setup"))
    assert "History read: 1 pull request" in shown and "subprocess.run" in shown
    assert "requests left" in words(surfer.read("/operations"))
    surfer.do(f"{SHOP}/backfill", since="2020-01-31")
    assert okl.get("/backfill", repo="acme/shop")["since"].startswith("2020-01-31")
    surfer.do(f"{SHOP}/sync")
    assert "Followed by polling" in words(surfer.read(f"{SHOP}/settings"))
    surfer.do(f"{SHOP}/unfollow")
    assert okl.get("/github")["repos"] == []


def test_an_existing_app_is_connected_and_disconnected(okl, github):
    app, surfer = github.app(), Surfer(okl)
    surfer.do(
        "/setup/github/app", app_id=app.id, private_key=app.pem.replace("\n", "\r\n"), address=github.url
    )
    assert okl.get("/github")["mode"] == "app"
    assert app.pem.split("\n")[1] not in surfer.read("/setup")
    surfer.do("/setup/github/disconnect")
    assert okl.get("/github")["mode"] == "listen-only"


def test_odd_input_in_any_field_is_never_a_server_error(okl_on_both):
    okl = okl_on_both
    okl.record("Close files")
    surfer = Surfer(okl)
    names = "q which cursor pr page queue title reason other login name repos task diff error key receipts pattern"
    pages = [SHOP, f"{SHOP}/overview/counted", f"{SHOP}/lessons", f"{SHOP}/queue", "/repos", "/sign-in/link"]
    forms = [f"{SHOP}/{ending}" for ending in ("lessons", "try", "trust")] + ["/tokens", "/queue/undo"]
    forms += [f"/lessons/L-1/{ending}" for ending in ("disable", "retire", "link", "detector", "undo")]
    for odd in ("a\0b", "9" * 40, "[" * 5000):
        for name in names.split():
            assert all(surfer.get(path, **{name: odd}).status_code < 500 for path in pages), name
        fields = dict.fromkeys(set(names.split()) - {"pr"}, odd)
        for path in forms:
            assert surfer.post(path, role="reader", **fields).status_code < 500, path
    assert surfer.http.get("/nowhere", headers={"Host": "[", "Cookie": "a=\\\\;;="}).status_code in (400, 404)


def test_a_filter_finds_a_match_that_better_ones_would_crowd_out(okl, monkeypatch):
    monkeypatch.setattr("app.dashboard.pages.lessons.MOST_FOUND", 1)
    okl.record("subprocess")
    okl.send(*merged_advice(41))
    surfer = Surfer(okl, okl.token("maintainer", "acme/shop"))
    assert "/lessons/L-2" not in surfer.read(f"{SHOP}/lessons", q="subprocess")
    assert "/lessons/L-2" in surfer.read(f"{SHOP}/lessons", q="subprocess", pr="41")
