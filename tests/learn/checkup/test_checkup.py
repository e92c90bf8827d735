"""Lessons are held against the repository, set aside, and brought back."""

import msgspec
import pytest

from okl.base.times import DAY, MINUTE
from okl.engine.checkup.gathering import gather
from okl.engine.checkup.values import Claims
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT, SHELL, lesson_titled, raised, rules
from tests.support.deliveries import ADVICE
from tests.support.reader import Reader

REPO = "acme/shop"
BANNED = {"CONTRIBUTING.md": "# Rules\n\nNever run programs with subprocess.run: call shell.run.\n"}
MARKED = {"util.py": "@deprecated\ndef find_root():\n    pass\n"}


def look(okl, files, for_reader=True, as_of=1000):
    claims = msgspec.convert(okl.get("/checkup", repo=REPO), Claims).claims
    dossiers = gather(claims, [(path, text.encode()) for path, text in files.items()])
    body = {"repo": REPO, "dossiers": msgspec.to_builtins(dossiers), "for_reader": for_reader, "as_of": as_of}
    okl.post("/checkup", body)
    return okl.get("/reader", repo=body["repo"])["unchecked"]


def says(reader, verdict, quote="Never run programs"):
    [lesson] = reader.take()["data"]["lessons"]
    finding = {"lesson": lesson["id"], "verdict": verdict, "excerpt": "E1", "line": 3, "quote": quote}
    assert reader.give({"findings": [finding], "holds": []}) is None


def queued(okl):
    return [each["title"] for each in okl.get("/checkup/outdated", repo=REPO)]


@pytest.fixture
def reader(okl):
    raised(okl, *REMARKS, ADVICE)
    (reader := Reader(okl)).read(SCRIPT)
    return reader


def test_an_outdated_lesson_is_set_aside_until_its_evidence_goes(okl, reader):
    assert look(okl, BANNED) == 1
    says(reader, "outdated")
    assert list(rules(okl)) == [LAZY] and queued(okl) == [SHELL]
    assert SHELL not in okl.post("/brief", {"repo": REPO, "task": SHELL})["markdown"]
    assert look(okl, {"CONTRIBUTING.md": "\n" + BANNED["CONTRIBUTING.md"]}) == 0
    line = lesson_titled(okl, SHELL)["checked_by"]
    assert line == {"file": "CONTRIBUTING.md", "line": 4, "text": BANNED["CONTRIBUTING.md"].split("\n")[2]}
    look(okl, {"CONTRIBUTING.md": "# Rules\n"})
    assert SHELL in rules(okl) and queued(okl) == []


def test_a_checkout_that_is_behind_does_not_bring_it_back(okl, reader):
    look(okl, BANNED)
    says(reader, "outdated")
    look(okl, {"CONTRIBUTING.md": "# Rules\n"}, as_of=999)
    assert queued(okl) == [SHELL]


def test_a_maintainer_brings_it_back_for_good(okl, reader):
    look(okl, BANNED)
    says(reader, "outdated")
    okl.post(f"/lessons/{lesson_titled(okl, SHELL)['id']}/enable")
    look(okl, BANNED)
    assert SHELL in rules(okl) and queued(okl) == []


def test_an_approved_lesson_is_only_flagged(okl, reader):
    okl.post(f"/lessons/{lesson_titled(okl, SHELL)['id']}/approve")
    look(okl, BANNED)
    says(reader, "outdated")
    assert SHELL in rules(okl) and queued(okl) == [SHELL]


def test_a_lesson_whose_detector_a_maintainer_set_is_only_flagged(okl, reader):
    detector = {"kind": "regex", "pattern": "os[.]system", "level": "block"}
    okl.call("PUT", f"/lessons/{lesson_titled(okl, SHELL)['id']}/detector", detector)
    look(okl, BANNED)
    says(reader, "outdated")
    assert SHELL in rules(okl) and queued(okl) == [SHELL]


@pytest.mark.parametrize("quote", ["subprocess is banned", "s"])
def test_a_quotation_that_shows_nothing_changes_nothing(okl, reader, quote):
    look(okl, BANNED)
    says(reader, "outdated", quote=quote)
    assert lesson_titled(okl, SHELL)["checked"] == "" and SHELL in rules(okl) and reader.take() is None


def test_a_documented_lesson_stays_in_the_rulebook_and_says_so(okl, reader):
    look(okl, BANNED)
    says(reader, "documented")
    assert {each["title"]: each["checked"] for each in okl.get("/rulebook", repo=REPO)}[SHELL] == "documented"


@pytest.fixture
def example(okl):
    raised(okl, f"{REMARKS[0]}\n```suggestion\nroot = lambda: find_root()\n```")
    Reader(okl).read(SCRIPT)
    return lesson_titled(okl, LAZY)["example"]


def says_stale(okl, files, quote):
    look(okl, files)
    [shown] = (reader := Reader(okl)).take()["data"]["lessons"]
    assert shown["example"] == "root = lambda: find_root()"
    line = {"lesson": "L1", "excerpt": "E1", "line": 1, "quote": quote}
    assert reader.give({"holds": ["L1"], "stale_examples": [line]}) is None


@pytest.mark.parametrize(
    ("files", "quote"),
    [({".github/lint.sh": "git grep find_root && exit 1\n"}, "git grep find_root"), (MARKED, "@deprecated")],
)
def test_a_lesson_that_holds_goes_without_its_example_while_that_is_banned(okl, example, files, quote):
    says_stale(okl, files, quote)
    briefing = okl.post("/brief", {"repo": REPO, "task": LAZY})["markdown"]
    assert LAZY in briefing and "find_root" not in briefing
    assert look(okl, files) == 0 and lesson_titled(okl, LAZY)["example"] is None
    look(okl, {"util.py": ""})
    assert lesson_titled(okl, LAZY)["example"] == example


def test_an_example_stays_if_the_quotation_is_made_up(okl, example):
    says_stale(okl, MARKED, "find_root is banned")
    assert lesson_titled(okl, LAZY)["example"] == example


def test_undo_brings_an_example_back_for_good(okl, example):
    says_stale(okl, MARKED, "@deprecated")
    okl.post(f"/lessons/{lesson_titled(okl, LAZY)['id']}/undo", {})
    says_stale(okl, {"lib.py": MARKED["util.py"]}, "@deprecated")
    assert lesson_titled(okl, LAZY)["example"] == example


def test_an_approved_example_stays(okl, example):
    okl.post(f"/lessons/{lesson_titled(okl, LAZY)['id']}/approve")
    says_stale(okl, MARKED, "@deprecated")
    assert lesson_titled(okl, LAZY)["example"] == example


def test_no_excerpt_reaches_a_reader_unless_that_was_agreed(okl, reader):
    assert look(okl, BANNED, for_reader=False) == 0 and reader.take() is None
    assert look(okl, BANNED) == 1


def test_an_answer_about_evidence_that_has_changed_is_asked_again(okl, reader):
    look(okl, BANNED)
    reader.take()
    look(okl, {"CONTRIBUTING.md": "# Rules\n\nRun programs with subprocess.run.\n"})
    reader.give({"holds": ["L1"]})
    assert lesson_titled(okl, SHELL)["checked"] == "" and reader.take()


def test_with_no_reader_a_deprecated_name_is_caught(okl):
    raised(okl, "Always use `util.find_root()` instead of `os.getcwd()` to find the project.")
    okl.record(own := "Use `find_root` in scripts")
    look(okl, MARKED, for_reader=False)
    assert list(rules(okl)) == [own] and len(queued(okl)) == 2
    look(okl, {"util.py": "def find_root():\n    pass\n\n@deprecated\ndef other():\n    pass\n"}, False)
    assert len(rules(okl)) == 2 and queued(okl) == []


def test_a_moved_scope_outlasts_later_learning(okl):
    script = {remark: {"title": LAZY, "scope": "src/"} for remark in REMARKS}
    raised(okl, *REMARKS)
    Reader(okl).read(script)
    look(okl, {f"jobs/job{number}.py": "" for number in (1, 2, 3)})
    raised(okl, REMARKS[0], first=4)
    Reader(okl).read(script)
    assert lesson_titled(okl, LAZY)["paths"] == ["src/", "/jobs/"]


def test_a_connected_server_looks_at_the_default_branch_when_something_has_changed(connected):
    def downloads():
        return sum("/tarball/" in str(request) for request in connected.github.requests)

    connected.repo.push(MARKED)
    lesson = connected.settle().okl.record("Use `util.find_root`")
    connected.advance(20 * MINUTE)
    assert connected.okl.show(lesson)["checked"] == "outdated"
    before = downloads()
    connected.advance(2 * DAY)
    assert downloads() == before > 0
    for text in ("", "def find_root():\n    pass\n"):
        connected.repo.push({"util.py": text})
    connected.settle().advance(DAY + MINUTE)
    assert (connected.okl.show(lesson)["checked"], downloads()) == ("", 2 * before)
