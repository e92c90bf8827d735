"""A real git repository with a real remote, cut off from the user's own git settings."""

import os
import subprocess
import sysconfig

import pytest

from okl.local.gate import hook
from tests.support.harness import Deployment

MISTAKE = "stamp = datetime.utcnow()\n"


class Checkout:
    def __init__(self, path):
        self.path = path

    def run(self, *command, stdin=""):
        return subprocess.run(command, cwd=self.path, input=stdin, capture_output=True, text=True, timeout=60)

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def commit(self, files=None, *options):
        for name, content in (files or {}).items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change", *options)
        return self.git("rev-parse", "HEAD")

    def push(self, *args):
        return self.run("git", "push", *args)

    def okl(self, *args, stdin=""):
        return self.run("okl", *args, stdin=stdin)

    def append(self, name, content):
        self.write(name, (self.path / name).read_text() + content)

    def record(self, title, **fields):
        return self.server.post("/lessons", {"repo": self.repo, "title": title, **fields})["id"]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Its `main` is on `origin`, with one old mistake in old.py."""
    settings = tmp_path / "gitconfig"
    settings.write_text("[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))  # `okl init` looks for agents there
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    (tmp_path / "work").mkdir()
    work = Checkout(tmp_path / "work")
    work.git("init", "--template=")
    work.git("init", "--template=", "--bare", "../remote.git")
    work.git("remote", "add", "origin", str(tmp_path / "remote.git"))
    work.commit({"old.py": "import datetime\n\nlegacy = datetime.utcnow()\nfirst = 1\nsecond = 2\n"})
    work.git("push", "origin", "main")
    return work


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    with Deployment(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def wired(checkout, shared_server, tmp_path, monkeypatch):
    """The checkout with its hook, as a new repository of the server. Its one lesson blocks `utcnow`."""
    repo = f"acme/{tmp_path.name}"
    own = {"OKL_HOME": str(tmp_path / "client"), "HOME": os.environ["HOME"]}
    for name, value in (shared_server.client_env(repo) | own).items():
        monkeypatch.setenv(name, value)
    checkout.server, checkout.repo = shared_server, repo
    detector = {"kind": "ast", "language": "python", "pattern": "datetime.utcnow()", "level": "block"}
    checkout.lesson = checkout.record(
        "Use aware datetimes", body="Call `datetime.now(UTC)`.", detector=detector
    )
    hook.install(checkout.path)
    return checkout
