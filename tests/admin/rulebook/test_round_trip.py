"""Export, edit, merge and export again: with the same store, another one, or none."""

import tomllib
from functools import cache

import pytest
from msgspec.structs import replace

from okl.engine.briefing.cards import card_of
from okl.engine.rulebook.briefing import entry_of
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import read_rulebook
from tests.app.dashboard.surfer import SHOP, Surfer
from tests.learn.ci.story import forget_the_client
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT, SHELL, lesson_titled
from tests.support.deliveries import ADVICE, merged_advice
from tests.support.harness import InProcess
from tests.support.reader import Reader

HISTORY = (*REMARKS[:2], ADVICE, "thanks, nice work on this one")
EVAL = {"kind": "regex", "pattern": r"eval\(", "level": "warn"}
_the_same_history = cache(merged_advice)


def export(okl, committed=None):
    files = okl.post("/rulebook/export", {"repo": "acme/shop", "committed": committed})["files"]
    okl.settle()
    return files


def hand_in(okl, committed):
    okl.post("/rulebook/follow", {"repo": "acme/shop", "committed": committed})
    okl.settle()


def rules_in(files):
    return {key: rule for key, rule in tomllib.loads(files["rulebook"]).items() if isinstance(rule, dict)}


def edited(files, old, new):
    assert old in files["rulebook"]
    return files | {"rulebook": files["rulebook"].replace(old, new)}


def without(files, key):
    tables = files["rulebook"].split("\n[")
    return files | {"rulebook": "\n[".join(t for t in tables if not t.startswith((f"{key}]", f"{key}.")))}


def learn(okl, *remarks, committed=None, first=1):
    """In the order of `okl learn`. Returns how many threads were read."""
    if committed:
        hand_in(okl, committed)
    for number, remark in enumerate(remarks, first):
        okl.send(*_the_same_history(number, remark))
    if committed:
        hand_in(okl, committed)
    (reader := Reader(okl)).read(SCRIPT)
    return sum(len(question["threads"]) for question in reader.asked())


@pytest.fixture
def new_store(tmp_path, database):
    with InProcess(tmp_path / "new", **database) as running:
        yield running


def test_it_holds_only_the_live_lessons_of_its_own_repository(okl):
    learn(okl, *HISTORY)
    okl.send(*merged_advice(9, "Always call `flush_queue()` before you exit.")[:-1])
    okl.post(f"/lessons/{okl.record('Indent with tabs')}/disable")
    okl.post(f"/lessons/{okl.record('Sign every release', repo='acme/other')}/share")
    assert "quarantined" in okl.states()
    files = export(okl)
    assert {rule["title"]: rule["seen"] for rule in rules_in(files).values()} == {LAZY: 2, SHELL: 1}
    assert not any(word in str(files) for word in ("flush_queue", "tabs", "Sign every"))
    assert export(okl) == files == export(okl, files)
    refused = okl.request("POST", "/rulebook/export", {"repo": "acme/other", "committed": files})
    assert "is the rulebook of acme/shop" in refused.text
    agent = okl.token("agent", "acme/shop")
    for route in ("/rulebook/export", "/rulebook/follow"):
        assert okl.request("POST", route, {"repo": "acme/shop", "committed": files}, agent).status_code == 403


def test_a_pattern_with_windows_line_ends_can_be_read_back(okl):
    detector = {"kind": "ast", "pattern": "if $A:\r\n    pass", "language": "python", "level": "warn"}
    okl.record("Leave no empty branch", detector=detector)
    files = export(okl)
    assert export(okl, files) == files


def test_edits_flow_back_and_the_next_export_keeps_them(okl):
    learn(okl, *HISTORY)
    never = okl.record("Never eval", detector=EVAL)
    lazy, shell = (lesson_titled(okl, title)["id"] for title in (LAZY, SHELL))
    files = without(
        edited(edited(export(okl), LAZY, "Import without side effects"), '"warn"', '"block"'), shell
    )
    files["rulebook"] += '\n[no-print]\ntitle = "Log instead of printing"\nnote = "Agreed in May"\n'
    after = rules_in(again := export(okl, files))
    assert (okl.show(lazy)["title"], okl.show(shell)["state"]) == ("Import without side effects", "retired")
    assert after[lazy]["title"] == "Import without side effects" and shell not in after
    assert after[never]["detector"]["level"] == okl.get(f"/lessons/{never}/detector")["level"] == "block"
    added = after[lesson_titled(okl, "Log instead of printing")["id"]]
    assert (added["formerly"], added["note"]) == (["no-print"], "Agreed in May")
    assert export(okl, again)["rulebook"] == again["rulebook"]


def test_a_merged_export_is_no_edit_and_a_clone_that_is_behind_undoes_nothing(okl):
    learn(okl, *HISTORY)
    first, shell = export(okl), lesson_titled(okl, SHELL)["id"]
    okl.call("PATCH", f"/lessons/{shell}", {"title": "Use no shell"})
    learn(okl, REMARKS[2], first=7)
    hand_in(okl, first | {"at": 100})
    lazy = lesson_titled(okl, LAZY)
    assert (okl.show(shell)["title"], lazy["state"]) == ("Use no shell", "active")
    hand_in(okl, edited(export(okl, first | {"at": 100}), LAZY, "Load lazily") | {"at": 200})
    hand_in(okl, first | {"at": 100})
    assert okl.show(lazy["id"])["title"] == "Load lazily"


def test_a_new_store_reads_nothing_again_and_writes_the_same_files(okl, new_store):
    learn(okl, *HISTORY)
    okl.record("Never eval", detector=EVAL)
    example = {"path": "a.py", "before": "x = os.getcwdu()", "after": "x = os.getcwd()"}
    okl.call("DELETE", f"/lessons/{okl.record('Use `os.getcwd`', example=example, detector=EVAL)}/detector")
    files = export(okl)
    assert learn(new_store, *HISTORY, committed=files) == 0
    assert export(new_store, files) == files


def test_a_new_store_keeps_numbers_and_decisions_and_counts_on(okl, new_store):
    learn(okl, *HISTORY)
    never, last = okl.record("Never eval", detector=EVAL), okl.record("Indent with tabs")
    lazy, shell = (lesson_titled(okl, title)["id"] for title in (LAZY, SHELL))
    files = edited(without(without(export(okl), shell), last), '"warn"', '"block"')
    # The first pull request is too old to be fetched, and both points are made again.
    assert learn(new_store, *HISTORY[1:], REMARKS[2], ADVICE, committed=files, first=2) == 3
    fresh = new_store.record("Log instead of printing")
    after = rules_in(export(new_store, files))
    assert list(after) == [lazy, never, fresh] and int(fresh[2:]) > int(last[2:])
    assert (after[lazy]["seen"], after[lazy].get("state"), after[never]["detector"]["level"]) == (
        3,
        None,
        "block",
    )


def test_a_new_store_counts_on_from_the_second_point_of_a_thread(okl, new_store):
    both = f"{REMARKS[0]} And `subprocess.run()`, please."
    okl.send(*_the_same_history(1, both))
    (reader := Reader(okl)).take()
    said = {REMARKS[0]: LAZY, "`subprocess.run()`": SHELL}
    reader.give({"points": [{"thread": "T1", "quote": quote, "title": said[quote]} for quote in said]})
    reader.read({})
    files, shell = export(okl), lesson_titled(okl, SHELL)["id"]
    assert learn(new_store, both, committed=files) == 0
    assert export(new_store, files) == files
    learn(new_store, ADVICE, ADVICE, first=2)
    after = rules_in(export(new_store, files))
    assert (len(after), after[shell]["seen"], after[shell].get("state")) == (2, 3, None)


def test_a_store_that_learned_by_itself_makes_no_rule_twice(okl, new_store):
    learn(okl, *HISTORY)
    files = edited(export(okl), LAZY, "Load lazily")
    own = new_store.record("Log instead of printing")
    assert own in rules_in(files)
    learn(new_store, *HISTORY)
    titles = {key: rule["title"] for key, rule in rules_in(export(new_store, files)).items()}
    assert [titles.pop(key) for key in rules_in(files)] == [
        each["title"] for each in rules_in(files).values()
    ]
    assert list(titles.values()) == ["Log instead of printing"]


def test_a_connected_server_follows_the_default_branch_only(connected):
    okl, repo = connected.okl, connected.repo
    lesson = okl.record("Never eval")
    files = edited(export(okl), "Never eval", "Parse text, and never run it")
    pull = repo.open_pull({RULEBOOK_FILE: files["rulebook"], LEDGER_FILE: files["ledger"]})
    connected.settle()
    assert okl.show(lesson)["title"] == "Never eval"
    pull.merge()
    connected.settle()
    assert okl.show(lesson)["title"] == "Parse text, and never run it"


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_broken_rulebook_is_named_until_it_is_mended_and_utf_16_is_followed(connected, is_deleted):
    okl = connected.okl
    lesson = okl.record("Never eval")
    text = edited(export(okl), "Never eval", "Never run text")["rulebook"]
    connected.repo.push({RULEBOOK_FILE: f"{text}severity = 3\n"})
    connected.settle()
    assert "rulebook.toml, line" in okl.get("/github")["repos"][0]["problem"]
    assert "rulebook.toml, line" in Surfer(okl).read(SHOP)
    connected.repo.push(
        {RULEBOOK_FILE: None if is_deleted else text.encode("utf-16").decode(errors="surrogateescape")}
    )
    connected.settle()
    assert okl.get("/github")["repos"][0]["problem"] is None
    assert okl.show(lesson)["title"] == ("Never eval" if is_deleted else "Never run text")


def test_a_learned_rule_without_a_link_is_not_put_down_to_a_maintainer(okl, connected):
    forget_the_client(connected.repo).merge()
    connected.settle()
    okl.post("/lessons", {"repo": "acme/shop", "title": "Log instead of printing"})
    rules = read_rulebook(export(okl)["rulebook"]).live
    cards = {rule.kind: card_of(entry_of(key, replace(rule, sources=()))) for key, rule in rules.items()}
    assert "maintainer" not in cards["ci"] and "Recorded by a maintainer." in cards["rule"]
