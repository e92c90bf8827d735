import json
import os
import shutil
import subprocess
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A busy machine must not change the answers."""
    monkeypatch.setenv("OKL_HOOK_SECONDS", "60")


@pytest.fixture
def no_agents(wired, tmp_path, monkeypatch):
    """A PATH without whichever agents this machine has."""
    (programs := tmp_path / "programs").mkdir()
    for name in ("git", "sh", "cat", "dirname", "touch"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", f"{sysconfig.get_path('scripts')}{os.pathsep}{programs}")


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
