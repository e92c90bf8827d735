"""`okl learn --conversations`, on a real transcript and with a scripted reader."""

import json
import shlex
import sys

import pytest

from tests.cli.test_learn import Laptop
from tests.learn.reader.story import REMARKS
from tests.support.recorded import CORRECTION, plant_transcript

TITLE = "Use the logger, not `print`"


@pytest.fixture
def laptop(tmp_path, server):
    laptop = Laptop(tmp_path)
    (tmp_path / "script.json").write_text(json.dumps({"always use the logger": {"title": TITLE}}))
    laptop.env |= {"OKL_URL": server.url, "OKL_TOKEN": server.token("agent", "acme/shop")}
    return laptop


@pytest.fixture
def server(server):
    server.record("Keep prices in cents", "acme/shop")
    return server


def converse(laptop, agent="claude", lesson="L-998"):
    plant_transcript(agent, laptop.folder, laptop.checkout, lesson=lesson)


def learn(laptop, *arguments, **more):
    return laptop.learn("--conversations", *arguments, **more)


def asked(laptop):
    questions = (json.loads(line)["data"] for line in laptop.log.read_text().splitlines())
    return [prompt for data in questions for prompt in data.get("prompts", ())]


def proposed(server):
    return [
        (each["lesson"]["title"], each["count"])
        for each in server.get("/proposals", repo="acme/shop")["items"]
    ]


def test_agreeing_to_send_threads_is_not_agreeing_to_send_conversations(laptop, server):
    converse(laptop)
    laptop.learn(
        "--from", laptop.recording(*REMARKS), "--yes", "--with", "command", OKL_TOKEN=server.token("admin")
    )
    assert "--with NAME" in learn(laptop, "--yes")
    assert "Nothing was sent" in learn(laptop, "--with", "command", typed="n\n")
    assert "--with NAME" in learn(laptop, "--yes") and asked(laptop) == []


def test_yes_reads_but_accepts_nothing_and_the_person_decides_later(laptop, server):
    converse(laptop)
    assert TITLE in learn(laptop, "--yes", "--with", "command", typed="y\ny\n")
    converse(laptop, "codex")
    learn(laptop, "--yes")
    assert "Not sent: 2 corrections" in learn(laptop) and proposed(server) == []
    assert "Accept it now" not in learn(laptop, typed="maybe\ne\nLog with `shop.log`\ny\n")
    assert proposed(server) == [("Log with `shop.log`", 2)]
    assert "No correction waits" in learn(laptop)
    shown = {
        "id": "P1",
        "person": CORRECTION,
        "agent_said": "The export is added.",
        "files": ["src/report.py"],
    }
    assert asked(laptop) == [shown, shown]
    assert "always use" not in json.dumps(server.lessons("acme/shop"))


def test_what_the_person_turns_down_is_not_sent_or_offered_again(laptop, server):
    converse(laptop)
    learn(laptop, "--with", "command", typed="y\nn\n")
    assert TITLE not in learn(laptop, typed="y\n") and proposed(server) == []


def test_a_maintainer_may_accept_at_once(laptop, server):
    converse(laptop)
    token = server.token("maintainer", "acme/shop")
    assert "L-2 is active" in learn(laptop, "--with", "command", typed="y\ny\ny\n", OKL_TOKEN=token)


def test_a_correction_of_what_was_briefed_is_a_failed_briefing(laptop, server):
    lesson = server.record(TITLE, "acme/shop")
    converse(laptop, "gemini", lesson)
    converse(laptop, "copilot")
    assert learn(laptop, "--with", "command", typed="y\ny\n").count("had been briefed") == 1
    stats = server.get("/stats", repo="acme/shop")
    assert [(each["id"], each["failed"]) for each in stats["failed"]["items"]] == [(lesson, 1)]
    assert "corrected the agent: 1" in server.cli("stats").stdout
    assert proposed(server) == [] and server.cli("show", lesson).returncode == 0

    repeat = {"repo": "acme/shop", "lesson_id": lesson, "occasion": "once", "was_briefed": True}
    assert server.post("/proposals/repeat", repeat) == server.post("/proposals/repeat", repeat)
    assert server.get("/stats", repo="acme/shop")["failed_briefings"] == 2
    assert server.get("/reader", repo="acme/shop")["unread"] == 0


def test_a_reader_that_fails_loses_no_prompt(laptop):
    converse(laptop)
    garbled = shlex.join([sys.executable, "-c", "print('{}')"])
    assert "not usable" in learn(laptop, "--yes", "--with", "command", exits=1, OKL_LLM_COMMAND=garbled)
    assert TITLE in learn(laptop, "--yes")
