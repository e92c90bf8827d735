"""A teammate's clone of the made-up repository, in which real commands run with no server."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from okl.base.errors import Unavailable
from okl.cli.demo.stage import REPO, Stage


class Clone:
    def __init__(self, stage: Stage, folder: Path) -> None:
        self._stage, self.root = stage, folder / "shop"
        self.root.mkdir(parents=True)
        # A home of its own keeps the user's tokens, agents, git settings and hooks out of it.
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
        self._env = kept | {
            "HOME": str(folder),
            "OKL_HOME": str(folder / "okl"),
            "OKL_REPO": REPO,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        (folder / ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.com\n")
        self.run("git init --bare ../shop.git")
        self.run("git init --initial-branch main")
        self.run("git remote add origin ../shop.git")

    def commit(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (path := self.root / name).parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        self.run("git add --all")
        self.run("git commit --message Change")

    def show(self, command: str, exits: int = 0) -> None:
        self._stage.tell(f"$ {command}", "bold")
        self._stage.tell(self.run(command, exits))

    def run(self, command: str, exits: int = 0) -> str:
        program, *arguments = shlex.split(command)
        start = [sys.executable, "-m", "okl"] if program == "okl" else [program]
        try:
            done = subprocess.run(
                [*start, *arguments],
                cwd=self.root,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        except OSError as error:
            raise Unavailable(f"The demo could not run {program}: {error.strerror}.") from None
        if done.returncode != exits:
            raise Unavailable(f"In the demo, `{command}` exited {done.returncode}: {done.stdout.strip()}")
        return done.stdout.strip()
