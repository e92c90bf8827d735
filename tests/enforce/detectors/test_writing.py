"""The reader writes detectors. It is scripted here, so this says nothing of their quality."""

from types import SimpleNamespace

import msgspec
import pytest

from okl.base.times import DAY
from okl.cli.learning.backtesting import Backtests
from okl.engine.detectors.history import CheckoutTrials
from okl.local.client.config import Config
from okl.local.detectors.history import History
from tests.enforce.detectors.test_lifecycle import detector, merge_code, raise_on
from tests.support.deliveries import HUNK, Pull
from tests.support.reader import Reader, scripted

SCRIPT = {"We never call": {"title": "Use `subprocess.run()` instead of `os.system()`"}}
WIDE = {"verdict": "new", "kind": "regex", "pattern": r"system\(", "language": "python"}
NARROW = WIDE | {"pattern": r"\bos\.system\("}


class Writer(Reader):
    def next(self):
        """The lessons of the next question about detectors."""
        while (question := self.take()) and question["task"] != "detect":
            self.give(scripted(SCRIPT, question))
        return question and question["data"]["lessons_to_detect"]

    def write(self, entry):
        assert self.give({"detectors": [{"lesson": "L1", **entry}]}) is None


@pytest.fixture
def writer(okl):
    for number in (1, 2, 3):
        raise_on(okl, number)
    return Writer(okl)


def test_it_sees_wrong_matches_and_tries_again_and_only_a_maintainer_blocks(okl, writer):
    merge_code(okl, range(10, 20))
    merge_code(okl, range(20, 23), "+platform.system()\n")
    assert "tried" not in writer.next()[0]
    writer.write(WIDE)
    assert [each["line"] for each in writer.next()[0]["tried"]["flagged"]] == ["platform.system()"] * 3
    assert detector(okl)["level"] == "shadow"
    writer.write(NARROW | {"wrong": ["f1"]})
    assert writer.next() is None
    assert okl.get("/reader", repo="acme/shop")["undrafted"] == 0
    okl.advance(DAY)
    found = detector(okl)
    assert (found["origin"], found["level"], found["pattern"]) == ("model", "warn", NARROW["pattern"])
    assert [each["pr"] for each in found["backtest"]["caught"]] == [2, 3]
    past = okl.get("/stats", repo="acme/shop")["would_have_caught"]
    assert past == {"detectors": 1, "repeats": 2, "caught": 2, "other_findings": 0}


@pytest.mark.parametrize(("wrong", "levels"), [([], ["warn"]), (["f1"], [])])
def test_findings_that_reviewers_overlooked_stand_only_on_the_readers_word(okl, writer, wrong, levels):
    merge_code(okl, range(10, 20))
    merge_code(okl, range(20, 23), "+os.system('ls')\n")
    writer.next()
    writer.write(NARROW)
    writer.next()
    writer.write({"verdict": "keep", "wrong": wrong})
    assert writer.next() is None
    okl.advance(DAY)
    assert [each["level"] for each in okl.get("/detectors", repo="acme/shop")] == levels


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"pattern": "elsewhere"}, "examples"),
        ({"pattern": "(?<=a)b"}, "look-around"),
        ({"kind": "frozen", "pattern": "docs/"}, "covers none"),
    ],
)
def test_a_refused_pattern_comes_back_with_its_cause_for_three_rounds_in_all(okl, writer, entry, cause):
    writer.next()
    for _ in range(2):
        writer.write(WIDE | entry)
        assert cause in writer.next()[0]["tried"]["refused"]
    writer.write(WIDE | entry)
    assert writer.next() is None
    assert detector(okl)["origin"] == "words"


def test_an_answer_does_not_replace_what_a_maintainer_enforced_meanwhile(okl, writer):
    writer.next()
    okl.post(f"/lessons/{detector(okl)['lesson_id']}/detector/enforce")
    writer.write(WIDE)
    assert (detector(okl)["pattern"], writer.next()) == ("os.system($$$)", None)


def test_a_checkouts_history_counts_only_peoples_own_lines_since_the_rule(okl, writer, checkout, monkeypatch):
    def commit(files, *options, date="2090-01-01T00:00:00Z"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", date)
        return checkout.commit(files, *options)

    mistake = "os.system('ls')\n"
    commit(
        {"src/older.py": mistake, ".gitattributes": "src/api.py linguist-generated\n"},
        date="2001-01-01T00:00:00Z",
    )
    commit({"src/bot.py": mistake}, "--author", "helper[bot] <helper@example.com>")
    commit({"src/api.py": mistake, "src/made.py": f"# @generated\n{mistake}"})
    commit({"src/objected.py": mistake})
    checkout.git("commit", "--amend", "-m", "Add a job (#2)")
    checkout.git("mv", "src/older.py", "src/moved.py")
    commit({})
    for number in range(10):
        commit({f"src/part{number}.py": "total = add(1, 2)\n" * 30})
    tip = commit({"src/naïve.py": mistake})
    backtest_on(okl, checkout)
    okl.advance(DAY)
    backtest = detector(okl)["backtest"]
    assert (backtest["outcome"], backtest["commit"]) == ("passed", tip)
    assert [hit["path"] for hit in backtest["merged"]["hits"]] == ["src/naïve.py"]


def backtest_on(okl, checkout):
    wanted = msgspec.convert(okl.get("/detectors/trials", repo="acme/shop"), CheckoutTrials)
    found = History(checkout.path, checkout.git("rev-parse", "HEAD")).backtest(wanted)
    okl.post("/detectors/trials", {"repo": "acme/shop", "found": msgspec.to_builtins(found)})


@pytest.mark.parametrize(("wrong", "levels"), [([], ["warn"]), (["f1"], [])])
def test_it_looks_again_at_a_pattern_that_merged_code_keeps_tripping(
    okl, writer, checkout, monkeypatch, wrong, levels
):
    def merge(code, *names):
        for name in names:
            checkout.commit({f"src/{name}.py": code})
        backtest_on(okl, checkout)

    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    writer.next()
    writer.write(NARROW)
    merge("total = add(1, 2)\n" * 30, *range(14))
    assert writer.next() is None
    merge("os.system('ls')\n", "a", "b")
    assert writer.next() is None
    merge("os.system('ls')\n", "c")
    tried = writer.next()[0]["tried"]
    assert [each["file"] for each in tried["flagged"]] == ["src/c.py", "src/b.py", "src/a.py"]
    assert tried["merged_since_last_look"] == 3
    writer.write({"verdict": "keep", "wrong": wrong})
    assert [each["level"] for each in okl.get("/detectors", repo="acme/shop")] == levels
    if levels:
        merge("os.system('ls')\n", "d")
    assert writer.next() is None
    assert okl.get("/reader", repo="acme/shop")["undrafted"] == 0


def backtests_in(okl, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return Backtests(SimpleNamespace(get=okl.get, post=okl.post, config=Config()), "acme/shop")


def test_a_reader_that_always_rewrites_its_pattern_is_not_asked_for_ever(okl, writer, checkout, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    checkout.commit({".okl/config.toml": 'repo = "acme/shop"\n'})
    checkout.commit({"src/job.py": "os.system('ls')\n"})
    checkout.git("push", "origin", "main")
    backtests, answers = backtests_in(okl, checkout.path, monkeypatch), 0
    while answers < 8 and writer.next():
        writer.write(WIDE if answers % 2 else NARROW)
        backtests.run()
        answers += 1
    assert (answers, backtests.run()) == (5, False)


def test_a_checkout_that_is_behind_leaves_the_newer_backtest(okl, writer, checkout, monkeypatch):
    writer.next()
    writer.write(NARROW)
    for year, is_run in ((2090, True), (2001, False)):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        checkout.commit({".okl/config.toml": f'repo = "acme/shop"  # {year}\n'})
        checkout.git("push", "origin", "main")
        assert backtests_in(okl, checkout.path, monkeypatch).run() is is_run


def test_a_shallow_clone_does_not_silence_a_detector(okl, writer, checkout, monkeypatch, capsys):
    merge_code(okl, range(10, 20))
    okl.advance(DAY)
    checkout.commit({".okl/config.toml": 'repo = "acme/shop"\n'})
    checkout.commit({"src/job.py": "total = 1\n"})
    checkout.git("clone", "--depth=1", checkout.path.as_uri(), "shallow")
    backtests_in(okl, checkout.path / "shallow", monkeypatch).run()
    assert detector(okl)["level"] == "warn"
    assert "--unshallow" in capsys.readouterr().out


def test_a_threads_second_point_gets_that_threads_code_as_its_example(okl, writer):
    first, second = "Keep jobs free of shell commands", SCRIPT["We never call"]["title"]
    threads = [each["id"] for each in writer.take()["data"]["threads"]]
    points = [
        {"thread": thread, "quote": quote, "title": title, "same_as": same * (thread != "T1")}
        for thread in threads
        for quote, title, same in (("We never call", first, "T1"), ("os.system", second, "T1.2"))
    ]
    writer.give({"points": points})
    assert {each["title"]: len(each["examples"]) for each in writer.next()} == {first: 3, second: 3}


def test_built_in_drafts_wait_until_a_reading_is_through(okl_on_both):
    okl, reader = okl_on_both, Reader(okl_on_both)
    for number in (1, 2):
        pull = Pull("acme/shop", number)
        okl.send(
            pull.comment("hm, `os.system`?\n```suggestion\nsubprocess.run(command)\n```", "src/job.py", HUNK),
            pull.merge(),
        )
    question = reader.take()
    late = Pull("acme/shop", 3)
    okl.send(late.comment("Thanks!"), late.merge())
    reader.give(scripted({"hm,": SCRIPT["We never call"]}, question))
    question = reader.take()
    assert okl.get("/detectors", repo="acme/shop") == []
    reader.give(scripted({}, question))
    reader.take()
    okl.settle()
    assert detector(okl)["pattern"] == "os.system($$$)"
