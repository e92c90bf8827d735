import json
import subprocess

import pytest


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine must not change the answers."""
    monkeypatch.setenv("OKL_HOOK_SECONDS", "60")


@pytest.fixture
def hook(wired):
    """Runs the real hook, and returns the last line of its reply."""

    def run(host, name, session="one", exits=0, **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(wired.path)}
        if host == "copilot":
            event = {"sessionId": session, "cwd": str(wired.path), "timestamp": 1}
        elif host == "cursor":
            event = {
                "hook_event_name": name,
                "conversation_id": session,
                "workspace_roots": [str(wired.path)],
            }
        command = ["okl", "hook", host, *([name] if host == "copilot" else [])]
        done = subprocess.run(
            command, input=json.dumps(event | fields), cwd=wired.path.parent, capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (exits, "")
        return done.stdout if exits else json.loads(done.stdout.rpartition("\n")[2] or "{}")

    return run
