"""`okl learn`, as a newcomer runs it: no server, an empty home, and a scripted reader."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.fake_github.scene import Scene
from tests.learn.github.talk import review
from tests.learn.reader.story import LAZY, REMARKS, SCRIPT
from tests.support import reader
from tests.support.deliveries import ADVICE, merged_advice
from tests.support.harness import OKL


class Laptop:
    def __init__(self, folder):
        self.folder, self.log, self.checkout = folder, folder / "asked.jsonl", folder / "shop"
        (folder / "script.json").write_text(json.dumps(SCRIPT))
        (programs := folder / "bin").mkdir()
        (programs / "git").symlink_to(shutil.which("git"))
        self.log.touch()
        command = shlex.join([sys.executable, reader.__file__, str(folder / "script.json"), str(self.log)])
        self.env = {
            "HOME": str(folder),
            "OKL_HOME": str(folder / "okl"),
            "PATH": str(programs),
            "OKL_LLM_COMMAND": command,
            "HF_HUB_OFFLINE": "1",
        }
        subprocess.run(["git", "init", "-q", self.checkout], check=True)
        subprocess.run(
            ["git", "remote", "add", "origin", "git@code.example:acme/shop.git"],
            cwd=self.checkout,
            check=True,
        )

    def learn(self, *arguments, typed="", exits=0, **env):
        done = subprocess.run(
            [OKL, "learn", *map(str, arguments)],
            env=self.env | env,
            cwd=self.checkout,
            input=typed,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exits, done.stdout + done.stderr
        return done.stdout + done.stderr

    def recording(self, *remarks, **comment):
        deliveries = [
            each
            for number, remark in enumerate(remarks, 1)
            for each in merged_advice(number, remark, **comment)
        ]
        (path := self.folder / "reviews.jsonl").write_text("\n".join(map(json.dumps, deliveries)))
        return path

    def threads_read(self):
        return [
            len(json.loads(line)["data"].get("threads", ())) for line in self.log.read_text().splitlines()
        ]


@pytest.fixture
def laptop(tmp_path):
    return Laptop(tmp_path)


def test_it_sends_nothing_before_a_yes_then_prints_the_rulebook_and_reads_nothing_twice(laptop):
    file = laptop.recording(*REMARKS, ADVICE)
    unasked = laptop.learn("--from", file, "--yes")
    refused = laptop.learn("--from", file, "--with", "command", typed="n\n")
    assert "4 threads unread" in unasked and "about 3,000 tokens" in refused and laptop.threads_read() == []
    printed = laptop.learn("--from", file, "--with", "command", typed="y\ny\ny\n")
    assert (
        re.search(rf"PRs +Id +Rule\n3 +L-\d+ +{LAZY}.*\n1 +L-1 +Run programs", printed)
        and "4 calls" in printed
    )
    assert "`okl export rulebook`" in unasked and "okl serve" in unasked and "okl serve" not in printed
    assert (laptop.checkout / ".okl/config.toml").exists()
    assert LAZY in (laptop.checkout / ".okl/rulebook.toml").read_text()
    assert LAZY in (again := laptop.learn("--from", file, "--yes", "--no-export")) and "Wrote" not in again
    assert laptop.threads_read() == [4, 0, 0, 0]


def test_a_checkout_with_no_remote_gets_the_rulebook_of_the_recording_only_when_asked(laptop):
    subprocess.run(["git", "remote", "remove", "origin"], cwd=laptop.checkout, check=True)
    options = "--from", laptop.recording(*REMARKS), "--yes", "--with", "command"
    assert "export rulebook" not in laptop.learn(*options)
    assert "Wrote 1 rule" in laptop.learn(*options, "--export")
    assert LAZY in (laptop.checkout / ".okl/rulebook.toml").read_text()


def test_it_goes_on_from_the_committed_rulebook_when_the_store_is_lost(laptop, okl, github):
    repo, rulebook = Scene(okl, github).repo, laptop.checkout / ".okl/rulebook.toml"
    with github.long_ago(days=30):
        for remark in (*REMARKS[:2], ADVICE):
            review(repo, remark)[0].merge()
    laptop.env["GITHUB_TOKEN"] = github.token("admin")
    options = "--url", github.url, "--yes", "--with", "command"
    laptop.learn(*options, "--export")
    rulebook.write_text(before := rulebook.read_text().replace("Run programs", "Start programs"))
    export = subprocess.run(
        [OKL, "export", "rulebook"], env=laptop.env, cwd=laptop.checkout, capture_output=True
    )
    assert b"would undo them" in export.stderr and rulebook.read_text() == before
    person = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["add", "."], ["commit", "-m", "Rulebook"]):
        subprocess.run(["git", *person, *arguments], cwd=laptop.checkout, check=True, capture_output=True)
    shutil.rmtree(laptop.folder / "okl")
    laptop.log.write_text("")
    review(repo, REMARKS[2])[0].merge()
    laptop.learn(*options)
    assert sum(laptop.threads_read()) == 1
    assert "Start programs" in (after := rulebook.read_text()) and "seen = 3" in after
    assert re.findall(r"\[L-\d+\]", after) == re.findall(r"\[L-\d+\]", before)


def test_it_offers_to_trust_the_main_reviewer(laptop):
    file = laptop.recording(*REMARKS, by="kim", association="CONTRIBUTOR")
    assert "okl trust kim" in laptop.learn("--from", file, "--yes", "--with", "command")
    assert LAZY in laptop.learn("--from", file, "--with", "command", typed="y\ny\nn\n")


def test_a_reader_that_fails_is_named_and_the_next_run_goes_on_with_the_one_chosen(laptop):
    file = laptop.recording(*REMARKS)
    failing = shlex.join([sys.executable, "-c", "raise SystemExit('usage limit reached')"])
    assert "usage limit reached" in laptop.learn(
        "--from", file, "--yes", "--with", "command", exits=1, OKL_LLM_COMMAND=failing
    )
    assert LAZY in (again := laptop.learn("--from", file, "--yes", "--no-export")) and "Wrote" not in again


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--with", "claude"], "no `claude` on your PATH"),
        (["--from", "gone.jsonl"], "gone.jsonl cannot be read"),
        (["--yes"], "needs a token"),
    ],
)
def test_what_is_missing_is_named(laptop, arguments, cause):
    """A token for github.com is not sent to whatever host the remote names."""
    assert cause in laptop.learn(*arguments, exits=2, GITHUB_TOKEN="for-github-com")


def test_it_answers_a_team_servers_questions(laptop, server):
    for number, remark in enumerate(REMARKS, 1):
        server.send(*merged_advice(number, remark))
    token = server.token("maintainer", "acme/shop")
    assert "3 threads unread. `okl learn`" in server.cli("status").stdout
    assert LAZY in laptop.learn("--yes", "--with", "command", OKL_URL=server.url, OKL_TOKEN=token)
    assert server.states() == ["active"]


def test_it_finds_the_token_fetches_from_github_posts_nothing_and_later_reads_only_what_is_new(
    laptop, okl, github
):
    repo = Scene(okl, github).repo
    with github.long_ago(days=30):
        for remark in REMARKS[:2]:
            review(repo, remark)[0].merge()
    (gh := laptop.folder / "bin/gh").write_text(f"#!/bin/sh\necho {github.token('admin')}\n")
    gh.chmod(0o755)
    assert "Nothing was fetched" in laptop.learn("--url", github.url, "--with", "command", typed="n\n")
    assert github.requests == []
    assert re.search(
        rf"2 +L-\d+ +{LAZY}", laptop.learn("--url", github.url, "--with", "command", typed="y\nn\n")
    )
    pull, comment = review(repo, REMARKS[2])
    comment.reply("/okl why", by="admin")
    pull.merge()
    assert re.search(rf"3 +L-\d+ +{LAZY}", laptop.learn("--yes"))
    assert (laptop.threads_read(), github.writes) == ([2, 0, 0, 1, 0, 0], [])


def test_it_checks_lessons_against_the_committed_files_of_their_own_repository_only(laptop):
    def git(*arguments):
        person = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *person, *arguments], cwd=laptop.checkout, check=True, capture_output=True)

    (laptop.checkout / "util.py").write_text("@deprecated\ndef find_root():\n    pass\n")
    git("add", ".")
    git("commit", "-m", "Deprecate it")
    (laptop.checkout / "CONTRIBUTING.md").write_text("Untracked: run programs with subprocess.run.\n")
    (laptop.folder / "script.json").write_text(json.dumps({"find_root": {"title": "Use `util.find_root`"}}))
    arguments = "--from", laptop.recording("Use `util.find_root` here"), "--yes", "--with", "command"
    git("remote", "set-url", "origin", "git@code.example:acme/other.git")
    assert "util.py:1" not in laptop.learn(*arguments) and "@deprecated" not in laptop.log.read_text()
    git("remote", "set-url", "origin", "git@code.example:acme/shop.git")
    printed = laptop.learn(*arguments)
    assert "excerpts of the repository" in printed and "util.py:1: @deprecated" in printed
    assert "@deprecated" in laptop.log.read_text() and "Untracked" not in laptop.log.read_text()
