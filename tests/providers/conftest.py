import json
import sys

import pytest

_RECORD = """\
import json, os, pathlib, subprocess, sys, time
seen = {"arguments": sys.argv[1:], "prompt": sys.stdin.read(), "environment": dict(os.environ), "folder": os.getcwd()}
seen["files"] = {path.name: path.read_text() for path in pathlib.Path("../home").rglob("*") if path.is_file()}
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(seen), file=calls)
"""


class Programs:
    """Small scripts in place of the agents, on a PATH and with a home of their own."""

    def __init__(self, root):
        self.folder, self.home = root / "bin", root / "user"
        self.folder.mkdir()
        self.home.mkdir()

    def add(self, name, code=""):
        path = self.folder / name
        path.write_text(f"#!{sys.executable} -IS\n{_RECORD}{code}\n")
        path.chmod(0o755)

    def calls(self, name):
        return [json.loads(line) for line in (self.folder / f"{name}.calls").read_text().splitlines()]

    def users_file(self, name, text):
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path


@pytest.fixture
def programs(tmp_path, monkeypatch):
    programs = Programs(tmp_path)
    monkeypatch.setenv("PATH", str(programs.folder))
    monkeypatch.setenv("HOME", str(programs.home))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"):
        monkeypatch.delenv(name, raising=False)
    return programs
