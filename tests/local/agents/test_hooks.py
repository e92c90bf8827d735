import json
import os
import socket
import subprocess
import sys
import time
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from okl.local.agents.conversation import AgentConversation
from okl.local.agents.deadline import within
from okl.local.agents.events import Event
from okl.local.agents.hosts import CLAUDE
from okl.local.agents.responder import Responder
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.client.snapshot import SNAPSHOT, read_snapshot, snapshot_path
from tests.support.checkout import MISTAKE
from tests.support.harness import Deployment
from tests.support.servers import free_port, wait_until

TASK = "use aware datetimes for the export's timestamp"
PATCH = f"*** Begin Patch\n*** Add File: new.py\n+{MISTAKE}*** End Patch\n"


def context(reply):
    reply = reply.get("hookSpecificOutput", reply)
    return reply.get("additionalContext") or reply.get("additional_context") or ""


def write(path, content):
    return {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": content}}


@pytest.mark.parametrize(
    ("host", "name"),
    [("claude", "UserPromptSubmit"), ("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")],
)
def test_a_prompt_is_briefed_once_until_the_context_is_reset(wired, hook, host, name):
    first = hook(host, name, prompt=TASK)
    assert first["hookSpecificOutput"]["hookEventName"] == name
    assert wired.lesson in context(first)
    assert hook(host, "SessionStart", source="resume") == {}
    assert hook(host, name, prompt=TASK) == {}
    assert wired.lesson in context(hook(host, name, prompt=TASK, session="another"))
    assert wired.lesson in context(hook(host, "SessionStart", source="compact"))


def test_what_a_host_cannot_take_with_the_prompt_comes_with_the_next_result(wired, hook):
    assert hook("cursor", "beforeSubmitPrompt", prompt=TASK) == {}
    assert wired.lesson in context(hook("cursor", "postToolUse", tool_name="Grep"))
    assert hook("cursor", "postToolUse", tool_name="Grep") == {}


def test_parallel_hooks_show_a_lesson_once_and_a_subagent_gets_its_own(wired, hook):
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: hook("claude", "UserPromptSubmit", prompt=TASK), range(3)))
    assert sum(wired.lesson in context(reply) for reply in replies) == 1
    assert wired.lesson in context(hook("claude", "UserPromptSubmit", prompt=TASK, agent_id="helper"))


def test_ok_is_briefed_from_the_files_being_changed(wired, hook):
    lesson = wired.record("Migrations must be reversible", paths=["migrations/"])
    assert hook("claude", "UserPromptSubmit", prompt="ok") == {}
    wired.write("migrations/0002 drop.sql", "DROP TABLE orders;\n")
    assert lesson in context(hook("claude", "UserPromptSubmit", prompt="ok"))


def test_reading_a_file_brings_only_the_lessons_scoped_to_it(wired, hook):
    lesson = wired.record("Migrations must be reversible", paths=["migrations/"])

    def read(name):
        return hook(
            "claude", "PreToolUse", tool_name="Read", tool_input={"file_path": str(wired.path / name)}
        )

    assert lesson not in context(read("old.py"))
    assert lesson in context(read("migrations/0001.sql"))
    assert read("migrations/0002.sql") == {}


def test_a_card_says_what_the_checkout_has_renamed(wired, hook):
    wired.record(
        "Invoices are numbered by the ledger", example={"path": "old.py", "before": "invoice.number = 1"}
    )
    wired.git("mv", "old.py", "new.py")
    reply = hook("claude", "UserPromptSubmit", prompt="have the ledger number the invoices")
    assert "`old.py` is now `new.py`" in context(reply)


def test_a_failed_command_brings_three_lessons_at_most(wired, hook):
    for number in range(5):
        wired.record(f"On ModuleNotFoundError for shop_proto, run make proto{number}")
    failure = {"error": "Exit code 1\nModuleNotFoundError: No module named 'shop_proto'"}
    assert hook("claude", "PostToolUseFailure", tool_name="Bash", is_interrupt=True, **failure) == {}
    assert context(hook("claude", "PostToolUseFailure", tool_name="Bash", **failure)).count("L-") == 3
    assert "make proto" in hook("copilot", "postToolUseFailure", "two", exits=2, toolName="bash", **failure)


def test_each_host_is_refused_a_blocking_edit_in_its_own_dialect(wired, hook):
    edit = {"file_path": "old.py", "old_string": "first = 1\n", "new_string": MISTAKE}
    claude = hook("claude", "PreToolUse", tool_name="Edit", tool_input=edit)["hookSpecificOutput"]
    codex = hook("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": PATCH})[
        "hookSpecificOutput"
    ]
    gemini = hook("gemini", "BeforeTool", tool_name="replace", tool_input=edit)
    cursor = hook("cursor", "preToolUse", **write("new.py", MISTAKE))
    copilot = hook(
        "copilot",
        "preToolUse",
        toolName="create",
        toolArgs=json.dumps({"path": "new.py", "file_text": MISTAKE}),
    )

    refusals = [
        (each["permissionDecision"], each["permissionDecisionReason"]) for each in (claude, codex, copilot)
    ]
    refusals += [(gemini["decision"], gemini["reason"]), (cursor["permission"], cursor["agent_message"])]
    for decision, reason in refusals:
        assert decision == "deny"
        assert wired.lesson in reason and "datetime.now(UTC)" in reason
    assert "old.py:4" in refusals[0][1]


def test_no_other_edit_is_refused_or_allowed(wired, hook):
    wired.write(".gitignore", "scratch/\n")
    wired.write(".okl/config.toml", '[gate]\nexclude = ["vendor/"]\n')
    for path, content in [
        ("old.py", (wired.path / "old.py").read_text() + f"# {MISTAKE}"),
        ("new.py", f"stamp = datetime.utcnow()  # okl: ignore {wired.lesson} the old API wants it\n"),
        ("scratch/try.py", MISTAKE),
        ("vendor/lib.py", MISTAKE),
        ("../elsewhere.py", MISTAKE),
    ]:
        assert "permissionDecision" not in json.dumps(hook("claude", "PreToolUse", **write(path, content))), (
            path
        )


def test_a_warning_and_an_unchecked_edit_reach_the_agent(wired, hook):
    lesson = wired.record(
        "Log, do not print", detector={"kind": "regex", "pattern": r"print\(", "level": "warn"}
    )
    assert f"new.py:1: warn: {lesson}" in context(
        hook("claude", "PreToolUse", **write("new.py", "print(1)\n"))
    )
    loose = {"file_path": "old.py", "old_string": "first=1", "new_string": MISTAKE}
    told = context(hook("claude", "PreToolUse", tool_name="Edit", tool_input=loose))
    assert "Not checked: old.py" in told and "passed" not in told


def test_an_edit_that_no_detector_would_read_is_not_called_unchecked(wired, hook):
    loose = {"file_path": "notes.txt", "old_string": "absent", "new_string": "qzx"}
    assert "Not checked" not in context(hook("claude", "PreToolUse", tool_name="Edit", tool_input=loose))


def test_an_edit_is_judged_by_its_own_checkout_wherever_the_agent_stands(wired, hook):
    wired.write(".okl/config.toml", "")
    wired.git("init", "library")
    edit = write(wired.path / "new/a.py", MISTAKE)
    assert "deny" in json.dumps(hook("claude", "PreToolUse", cwd=str(wired.path / "library"), **edit))


def test_a_submodule_goes_by_the_checkout_that_holds_it(wired, hook, monkeypatch):
    monkeypatch.delenv("OKL_REPO")
    wired.write(".okl/config.toml", f'repo = "{wired.repo}"\n')
    wired.git("-c", "protocol.file.allow=always", "submodule", "add", "../remote.git", "libs/the one")
    inner = str(wired.path / "libs/the one")
    assert wired.lesson in context(hook("claude", "UserPromptSubmit", prompt=TASK, cwd=inner))
    wired.git("init", "unrelated")
    reply = hook("claude", "UserPromptSubmit", "two", prompt=TASK, cwd=str(wired.path / "unrelated"))
    assert "Which repository?" in context(reply)


def test_a_script_is_judged_in_the_language_of_its_first_line(wired, hook):
    script = f"#!/usr/bin/env python3\n{MISTAKE}"
    assert "deny" in json.dumps(hook("claude", "PreToolUse", **write("bin/stamp", script)))
    assert "deny" not in json.dumps(hook("claude", "PreToolUse", **write("bin/notes", MISTAKE)))


def test_an_edit_that_the_host_would_fit_loosely_is_judged(wired, hook):
    wired.write("clock.py", "def now():\n    first = 1\n    return first\n")
    edit = {
        "file_path": "clock.py",
        "old_string": "first = 1\nreturn first",
        "new_string": f"{MISTAKE}return 1",
    }
    assert "clock.py:2" in hook("gemini", "BeforeTool", tool_name="replace", tool_input=edit)["reason"]
    patch = f"*** Begin Patch\n*** Update File: clock.py\n@@\n-  first = 1 \n+    {MISTAKE}*** End Patch\n"
    reply = hook("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert "clock.py:2" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_gemini_is_briefed_again_after_each_summary_in_its_transcript(wired, hook, tmp_path):
    def is_briefed(*texts):
        transcript = tmp_path / "chat.jsonl"
        transcript.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return wired.lesson in context(
            hook("gemini", "BeforeAgent", prompt=TASK, transcript_path=str(transcript))
        )

    summary = "<state_snapshot>An export.</state_snapshot>"
    turns = [("hello",), ("hello", "more"), ("hello", "more", summary), ("hello", "more", summary, summary)]
    assert [is_briefed(*texts) for texts in turns] == [True, False, True, False]


def test_secrets_in_an_edit_or_a_failure_do_not_reach_the_server(wired, monkeypatch):
    sent, secret = [], "ghp_" + "a1B2" * 9
    send = Client.send
    monkeypatch.setattr(Client, "send", lambda *given: sent.append(given[3:4]) or send(*given))
    failure = {"tool_name": "Bash", "error": f"Exit code 1\nrefused: {secret}"}
    for name, fields in [
        ("PreToolUse", write(".env", f"MAILER={secret}\n")),
        ("PostToolUseFailure", failure),
    ]:
        Responder(Event(CLAUDE, {"cwd": str(wired.path), **fields}, name)).respond()
    assert "MAILER" in str(sent) and "refused" in str(sent) and "a1B2" not in str(sent)


def test_gemini_is_briefed_on_the_persons_words_and_can_read_angle_brackets(wired, hook):
    lesson = wired.record("Return `Vec<T>` from the zebra loader")
    prompt = f"<hook_context>{TASK}</hook_context>\n\nwhat should the zebra loader return"
    told = context(hook("gemini", "BeforeAgent", prompt=prompt))
    assert lesson in told and "aware datetimes" not in told
    assert "<" not in told and "Vec<T>" in unicodedata.normalize("NFKC", told)


def test_a_host_that_borrows_claudes_hooks_is_answered_once(wired, hook):
    as_cursor = {"cursor_version": "3", "source": "startup"}
    assert wired.lesson in hook("claude", "sessionStart", **as_cursor)["additional_context"]
    wired.okl("init", "--agent", "cursor")
    assert hook("claude", "sessionStart", **as_cursor) == {}


def test_with_the_server_away_the_snapshot_briefs_and_blocks(wired, hook, tmp_path, monkeypatch):
    with Deployment(tmp_path / "own") as server:
        monkeypatch.setenv("OKL_URL", server.url)
        detector = {"kind": "regex", "pattern": "utcnow", "level": "block"}
        lesson = server.record("Use aware datetimes", wired.repo, detector=detector)
        hook("claude", "UserPromptSubmit", "earlier", prompt=TASK)
        wait_until(
            lambda: read_snapshot(Config(), SNAPSHOT) and read_snapshot(Config(), "gate.json"), "snapshots"
        )

    reply = hook("claude", "UserPromptSubmit", prompt=TASK)
    assert lesson in context(reply)
    assert "snapshot" in context(reply) and "cannot be reached" in reply["systemMessage"]
    assert "deny" in json.dumps(hook("claude", "PreToolUse", **write("new.py", MISTAKE)))
    assert "systemMessage" not in hook("claude", "PreToolUse", **write("new.py", "x = 1\n"))
    Path(snapshot_path(Config(), "gate.json")).unlink()
    assert "No detector could be run" in context(hook("claude", "PreToolUse", **write("new.py", MISTAKE)))
    wired.write(".okl/config.toml", "strict = true\n")
    assert hook("claude", "UserPromptSubmit", prompt=TASK)["decision"] == "block"
    wired.write(".okl/config.toml", "")
    os.truncate(snapshot_path(Config(), SNAPSHOT), 2_000_000_000)
    assert "too large" in hook("claude", "UserPromptSubmit", prompt=TASK)["systemMessage"]


def test_a_server_that_never_answers_is_given_up_on(wired, hook, monkeypatch):
    monkeypatch.delenv("OKL_HOOK_SECONDS")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        reply = hook("claude", "UserPromptSubmit", prompt=TASK)
    assert "could not check" in context(reply) and "could not check" in reply["systemMessage"]


def test_a_repository_that_the_server_does_not_know_is_mentioned_once(wired, hook, monkeypatch):
    monkeypatch.setenv("OKL_REPO", "acme/unknown")
    assert "acme/unknown" in hook("claude", "UserPromptSubmit", prompt=TASK)["systemMessage"]
    assert hook("claude", "PreToolUse", **write("new.py", MISTAKE)) == {}
    monkeypatch.setenv("OKL_REPO", "acme/another")
    assert "acme/another" in hook("claude", "UserPromptSubmit", prompt=TASK)["systemMessage"]


def test_a_card_is_marked_when_its_proof_has_drifted_here(wired, hook):
    lesson = wired.record("Old code keeps its imports sorted", paths=["old.py"])
    assert wired.okl("verify", lesson, "--run", "true").returncode == 0
    prompt = "sort the imports of the old code"
    assert "Caution" not in context(hook("claude", "UserPromptSubmit", "before", prompt=prompt))
    wired.append("old.py", "third = 3\n")
    assert "have changed since" in context(hook("claude", "UserPromptSubmit", prompt=prompt))


def test_strict_refuses_what_each_host_lets_a_hook_refuse(wired, hook, monkeypatch):
    wired.write(".okl/config.toml", "strict = true\n")
    assert wired.lesson in context(hook("gemini", "BeforeAgent", prompt=TASK))
    monkeypatch.setenv("OKL_URL", f"http://127.0.0.1:{free_port()}")
    assert hook("gemini", "BeforeAgent", prompt="ok")["decision"] == "deny"
    assert hook("cursor", "beforeSubmitPrompt", prompt=TASK)["continue"] is False
    assert hook("copilot", "userPromptSubmitted", prompt=TASK)["decision"] == "block"


def test_bad_settings_and_a_home_that_cannot_be_written_break_nothing(wired, hook, monkeypatch, tmp_path):
    (tmp_path / "client").mkdir(exist_ok=True)
    (tmp_path / "client/conversations").write_text("")
    assert wired.lesson in context(hook("claude", "UserPromptSubmit", prompt=TASK + " \ud83d"))
    wired.write(".okl/config.toml", "strict = ")
    assert "not valid TOML" in hook("claude", "UserPromptSubmit", prompt=TASK)["systemMessage"]


@pytest.mark.parametrize("stdin", ["", "[]", "{", '{"hook_event_name": "Unknown"}', '{"workspace_roots": 1}'])
def test_input_that_is_no_event_is_ignored(wired, stdin):
    done = wired.okl("hook", "claude", stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")


def test_work_with_no_time_limit_of_its_own_is_abandoned():
    with pytest.raises(TimeoutError):
        within(0.01, lambda: time.sleep(5))


def test_old_conversations_are_forgotten(tmp_path):
    old, current = (AgentConversation(str(tmp_path), name) for name in ("../old", "current"))
    old.first_showing("L-1")
    current.first_showing("L-1")
    current.prune_others(time.time() + 86400)
    assert old.shown() == ["L-1"]
    current.prune_others(time.time() + 15 * 86400)
    assert (old.shown(), current.shown()) == ([], ["L-1"])


def test_the_hook_imports_nothing_heavy():
    modules = "okl.local.agents.hook, okl.local.agents.responder"
    probe = f"import sys; before = set(sys.modules); import {modules}; print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert not {"typing", "pathlib", "msgspec", "subprocess", "socket", "email", "numpy"} & set(
        loaded.split()
    )
