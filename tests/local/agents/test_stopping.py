"""The gate at the end of an agent's turn."""

import json
import os
import shutil

import pytest

from okl.base.home import home
from okl.local.agents.conversation import AgentConversation
from okl.local.agents.turns import current_turn
from tests.local.agents.test_hooks import context, write
from tests.support.checkout import MISTAKE
from tests.support.servers import free_port, wait_until

OTHER_MISTAKE = "due = datetime.utcnow()\n"


def wait_for_the_turn():
    wait_until(lambda: current_turn(AgentConversation(home(), "one")), "the turn")


@pytest.fixture
def prompt(hook):
    def begin():
        hook("claude", "UserPromptSubmit", prompt="carry on")
        wait_for_the_turn()

    return begin


@pytest.fixture
def stop(hook):
    """The places of the findings for which the agent is sent back."""

    def places():
        reply = hook("claude", "Stop")
        assert reply == {} or context(reply)
        return [
            line.partition(": ")[0]
            for line in context(reply).splitlines()
            if ": block: " in line or ": warn: " in line
        ]

    return places


def test_a_file_written_by_a_command_sends_the_agent_back_once(wired, prompt, stop):
    prompt()
    wired.write("fine.py", "x = 1\n")
    assert stop() == []
    wired.write("new file.py", MISTAKE)
    assert stop() == ["new file.py:1"]
    assert stop() == []


def test_the_users_edits_before_and_between_turns_are_not_the_agents(wired, prompt, stop):
    wired.append("old.py", MISTAKE)
    wired.write("draft.py", MISTAKE)
    wired.write("moved.py", MISTAKE)
    prompt()
    wired.append("draft.py", "x = 1\n")
    (wired.path / "moved.py").rename(wired.path / "elsewhere.py")
    assert stop() == []
    wired.append("draft.py", OTHER_MISTAKE)
    prompt()
    wired.append("old.py", MISTAKE)
    assert stop() == ["old.py:7"]


def test_what_the_agent_commits_is_judged_but_not_the_users_share_of_it(wired, prompt, stop):
    wired.write("draft.py", MISTAKE)
    prompt()
    wired.commit({"new.py": MISTAKE})
    assert stop() == ["new.py:1"]


def test_what_the_agent_pulls_or_checks_out_is_not_its_work(wired, prompt, stop, monkeypatch):
    wired.git("switch", "-c", "theirs")
    with monkeypatch.context() as earlier:
        earlier.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        wired.commit({"theirs.py": MISTAKE})
    wired.git("switch", "main")
    prompt()
    wired.git("switch", "theirs")
    assert stop() == []
    wired.git("switch", "main")
    wired.git("merge", "--no-ff", "theirs")
    wired.write("new.py", MISTAKE)
    assert stop() == ["new.py:1"]


def test_a_warning_that_came_with_the_edit_is_not_repeated(wired, hook, prompt, stop):
    wired.record("Log, do not print", detector={"kind": "regex", "pattern": r"print\(", "level": "warn"})
    prompt()
    hook("claude", "PreToolUse", **write("new.py", "print(1)\n"))
    wired.write("new.py", "\nprint(1)\n")
    assert stop() == []
    wired.append("new.py", "x = 1\nprint(2)\n")
    assert stop() == ["new.py:4"]


def test_a_finding_about_a_whole_file_is_the_agents_only_if_it_changed_that_file(wired, prompt, stop):
    wired.record(
        "Never edit generated code", detector={"kind": "frozen", "pattern": "gen/", "level": "block"}
    )
    wired.commit({"gen/a.py": "a = 1\nb = 2\n", "gen/b.py": "b = 1\n"})
    wired.append("gen/b.py", "c = 2\n")
    prompt()
    wired.write("gen/a.py", "a = 1\n")
    assert stop() == ["gen/a.py:1"]


def test_compaction_and_an_echo_of_okls_words_begin_no_new_turn(wired, hook, prompt, stop):
    prompt()
    wired.write("new.py", MISTAKE)
    hook("claude", "SessionStart", source="compact")
    reason = hook("copilot", "agentStop")["reason"]
    wired.write("second.py", MISTAKE)
    assert hook("copilot", "userPromptSubmitted", prompt=reason) == {}
    assert hook("cursor", "stop", status="aborted") == {}
    assert "second.py:1" in hook("cursor", "stop", status="completed")["followup_message"]


def test_a_gate_that_cannot_run_tells_the_user_and_leaves_the_answer(wired, hook, prompt, monkeypatch):
    prompt()
    wired.write("new.py", MISTAKE)
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    reply = hook("claude", "Stop")
    assert list(reply) == ["systemMessage"] and "could not check" in json.dumps(reply)


def test_the_prompt_hook_does_not_wait_for_a_slow_git(wired, hook, stop, tmp_path, monkeypatch):
    go = tmp_path / "go"
    waiting = f'case "$*" in *=v2*) until [ -e {go} ]; do sleep 0.02; done;; esac'
    script = f'#!/bin/sh\n{waiting}\nexec {shutil.which("git")} "$@"\n'
    wired.write("../slow/git", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'slow'}{os.pathsep}{os.environ['PATH']}")
    wired.write("draft.py", MISTAKE)
    try:
        assert "could not check" not in json.dumps(hook("claude", "UserPromptSubmit", prompt="carry on"))
    finally:
        go.touch()
    wait_for_the_turn()
    wired.append("draft.py", f"x = 1\n{OTHER_MISTAKE}")
    assert stop() == ["draft.py:3"]


def test_no_text_of_the_users_files_is_kept(wired, prompt, tmp_path):
    wired.write("notes.txt", "the merger is on Friday\n")
    prompt()
    kept = b"".join(path.read_bytes() for path in (tmp_path / "client/conversations").glob("*/*"))
    assert b"notes.txt" in kept and b"merger" not in kept
