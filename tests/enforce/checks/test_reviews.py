"""The server's reader reviews pull requests, where that is switched on."""

from tests.fake_github.routes.checks import check_runs
from tests.learn.reader.story import LAZY, REMARKS, raised
from tests.support import reviewer
from tests.support.deliveries import Pull
from tests.support.reader import Reader


def reviews(scene, files):
    pull = scene.repo.open_pull(files)
    scene.settle().advance(15)
    return [run for run in check_runs(scene.repo, pull.head.sha) if run["name"] == "okl review"]


def test_a_review_is_a_check_of_its_own_that_never_fails(connected, tmp_path, monkeypatch):
    lesson = connected.okl.record("Never evaluate input")
    monkeypatch.setenv("OKL_LLM_PROVIDER", "command")
    monkeypatch.setenv("OKL_LLM_COMMAND", reviewer.command(log := tmp_path / "asked.jsonl"))
    assert reviews(connected, {"a.py": "eval(a)\n"}) == [] and "eval" not in log.read_text()
    connected.configure(review=True)
    [run] = reviews(connected, {"b.py": "b = 1\neval(b)\n"})
    assert run["conclusion"] == "neutral"
    assert [(each["start_line"], each["title"].split()[0]) for each in run["annotations"]] == [(2, lesson)]
    assert reviews(connected, {"c.py": "c = 1\n"})[0]["conclusion"] == "success"
    monkeypatch.setenv("OKL_LLM_COMMAND", "false")
    [run] = reviews(connected, {"d.py": "d = 1\n"})
    assert (run["conclusion"], run["output"]["title"]) == ("neutral", "Could not review everything")


def test_a_rule_comes_with_the_merged_code_that_drew_the_comment(okl):
    raised(okl, REMARKS[0], hunk="@@ -0,0 +1 @@\n+TABLE = load()")
    raised(okl, REMARKS[1], first=2, hunk="@@ -0,0 +1 @@\n+NOW = now()")
    okl.send(Pull("acme/shop", 3).comment(REMARKS[2], hunk="@@ -0,0 +1 @@\n+UNMERGED = 1"))
    later = {"title": "Read the clock when it is needed", "same_as": LAZY}
    Reader(okl).read({REMARKS[0]: {"title": LAZY}, REMARKS[1]: later, REMARKS[2]: later})
    [rule] = okl.get("/review/rules", repo="acme/shop")
    assert rule["precedents"] == [
        {"code": "TABLE = load()"},
        {"code": "NOW = now()", "asked": later["title"]},
    ]


def test_a_team_that_wants_only_approved_lessons_is_reviewed_by_those(okl):
    raised(okl, REMARKS[0])
    Reader(okl).read({REMARKS[0]: {"title": LAZY}})
    recorded = okl.record("Never evaluate input")
    okl.post("/repo/settings", {"repo": "acme/shop", "settings": {"approved_only": True}})
    assert [rule["id"] for rule in okl.get("/review/rules", repo="acme/shop")] == [recorded]
    okl.post("/lessons/L-1/approve")
    assert [rule["id"] for rule in okl.get("/review/rules", repo="acme/shop")] == [recorded, "L-1"]
