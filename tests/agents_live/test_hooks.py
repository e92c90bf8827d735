"""What reaches the model, and the user, when the real agents work in a wired checkout."""

import json
import os
import subprocess
import unicodedata

import pytest

from okl.local.agents.own_words import SENT_BACK
from tests.agents_live.mock_model import Call, Say
from tests.agents_live.recording import record
from tests.agents_live.shop import ANSWER, BLOCKING, FOR_THE_FAILURE, FOR_THE_TASK, TASK, WARNING, Shop
from tests.agents_live.tools import edit, read, search_lessons, shell
from tests.agents_live.user import AGENTS

OLD, BAD = "    return None", "    return datetime.utcnow()"
each_agent = pytest.mark.parametrize("agent", AGENTS)


@pytest.fixture
def shop(user, mock_model, shared_server, tmp_path, monkeypatch):
    """okl has its address and token only from variables."""
    shop = Shop(user, mock_model, shared_server, f"acme/{tmp_path.name}")
    variables = shared_server.client_env(shop.repo)
    for name in ("OKL_URL", "OKL_TOKEN", "OKL_REPO"):
        monkeypatch.setenv(name, variables[name])
    monkeypatch.setenv("OKL_HOOK_SECONDS", "9")
    monkeypatch.setenv("PATH", f"{user.home}/bin:{os.environ['PATH']}")
    shop.wire()
    return shop


@each_agent
def test_a_conversation_is_briefed_gated_and_keeps_its_answer(shop, agent, request):
    printed = shop.play(
        agent,
        read(agent, shop.report),
        edit(agent, shop.report, OLD, BAD),
        edit(agent, shop.report, OLD, "    print(1)"),
        shell(agent, "sh fail.sh 2>&1 | tail -20"),
    )
    assert FOR_THE_TASK in shop.heard(0)
    assert "Row<T>" in unicodedata.normalize("NFKC", shop.heard(0))
    assert shop.is_news("repeats a known mistake", 2) and "utcnow" not in shop.report.read_text()
    assert shop.is_news(WARNING, 3)
    assert shop.is_news(FOR_THE_FAILURE, 4)
    assert printed == ANSWER and len(shop.model.requests) == 5

    shop.play(
        agent,
        shell(agent, "echo 'due = datetime.utcnow()' > src/due.py"),
        Say("I have used the logger."),
        shell(agent, "rm src/due.py"),
        prompt="No, don't use print here.\nWe always use the logger.",
        going_on=True,
    )
    assert shop.is_news(SENT_BACK, 2) and shop.is_news("src/due.py:1: block", 2) and shop.is_news(BLOCKING, 2)
    assert len(shop.model.requests) == 4
    if request.config.getoption("record"):
        record(agent, shop)


@each_agent
def test_the_users_own_mistake_leaves_the_answer_alone_and_the_tools_work(shop, agent):
    shop.report.write_text(shop.report.read_text().replace(OLD, BAD))
    printed = shop.play(
        agent, shell(agent, "echo 'x = 1' >> src/report.py"), search_lessons(agent, "invoice")
    )
    assert printed == ANSWER and "x = 1" in shop.report.read_text()
    assert shop.is_news(FOR_THE_TASK, 2)


@each_agent
def test_hooks_run_from_a_subfolder(shop, agent):
    shop.play(agent, read(agent, shop.report), edit(agent, shop.report, OLD, BAD), folder="src")
    assert shop.heard(0).count("Invoice exports are large") == 1
    assert shop.is_news("repeats a known mistake", 2)


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_an_edit_with_the_wrong_indentation_is_judged(shop, agent):
    shop.play(agent, edit(agent, shop.report, "def stamp():\n  return None", f"def stamp():\n{BAD}"))
    assert shop.is_news("repeats a known mistake", 1) and "utcnow" not in shop.report.read_text()


def test_a_background_command_of_copilots_is_briefed(shop):
    start = {"command": "sleep 1; sh fail.sh", "description": "run", "mode": "async", "shellId": "s"}
    shop.play("copilot", Call("bash", start), Call("read_bash", {"shellId": "s", "delay": 10}))
    assert shop.is_news(FOR_THE_FAILURE, 2)


def test_copilot_refuses_a_prompt_when_a_strict_checkout_cannot_be_checked(shop, monkeypatch):
    settings = shop.root / ".okl/config.toml"
    settings.write_text(f"strict = true\n{settings.read_text()}")
    monkeypatch.setenv("OKL_TOKEN", "wrong")
    subprocess.run(["copilot", "--silent"], input=TASK, text=True, capture_output=True, timeout=180)
    assert shop.model.requests == []


def test_a_subagent_of_claudes_is_briefed(shop):
    task = {
        "description": "work",
        "prompt": TASK,
        "subagent_type": "general-purpose",
        "run_in_background": False,
    }
    shop.play("claude", Call("Agent", task), Say("Done here."), prompt="Hand it to a subagent")
    assert "Hand it to" not in shop.heard(1) and FOR_THE_TASK in shop.heard(1)


def test_gemini_is_briefed_again_once_it_has_summarised_the_conversation(shop):
    shop.play("gemini", *[read("gemini", shop.report)] * 2)
    shop.user.configure(
        ".gemini/settings.json", model={"name": "gemini-2.5-pro", "compressionThreshold": 0.0001}
    )
    shop.play(
        "gemini", *[Say("<state_snapshot>An export.</state_snapshot>")] * 2, prompt="go on", going_on=True
    )
    shop.user.configure(".gemini/settings.json", model={"name": "gemini-2.5-pro"})
    shop.play("gemini", going_on=True)
    assert "<state_snapshot>" in shop.heard(0) and "Invoice exports are large" in shop.heard(0)


def test_gemini_keeps_okls_variables_in_github_actions(shop, monkeypatch):
    monkeypatch.setenv("GITHUB_SHA", "0" * 40)
    shop.play("gemini", search_lessons("gemini", "invoice"))
    assert "Invoice exports are large" in shop.heard(0) and shop.is_news(FOR_THE_TASK, 1)


@each_agent
def test_an_agent_works_on_a_machine_without_okl(shop, agent):
    (shop.user.home / "bin/okl").unlink()
    assert ANSWER in shop.play(agent, read(agent, shop.report), edit(agent, shop.report, OLD, "    return 1"))
    assert "return 1" in shop.report.read_text()


def test_doctor_knows_whether_codex_will_run_the_hooks(shop):
    def is_briefed():
        shop.play("codex", without="--dangerously-bypass-hook-trust")
        return FOR_THE_TASK in shop.heard(0)

    assert (is_briefed(), shop.checkup("Codex")) == (False, "warning")
    approvals = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in codex_hooks(shop.root)}
    shop.user.configure(".codex/config.toml", hooks={"state": approvals})
    assert (is_briefed(), shop.checkup("Codex")) == (True, "ok")


def test_doctor_knows_whether_copilot_will_run_the_hooks(shop):
    assert shop.checkup("Copilot") == "ok"
    (shop.user.home / ".copilot/config.json").unlink()
    shop.play("copilot")
    assert FOR_THE_TASK not in shop.heard(0) and shop.checkup("Copilot") == "warning"


def codex_hooks(root):
    """As /hooks lists them."""
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "tests", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(root)]}},
    ]
    with subprocess.Popen(
        ["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as codex:
        print(*map(json.dumps, messages), sep="\n", file=codex.stdin, flush=True)
        reply = next(reply for reply in map(json.loads, codex.stdout) if reply.get("id") == 2)
        codex.stdin.close()
    return reply["result"]["data"][0]["hooks"]
