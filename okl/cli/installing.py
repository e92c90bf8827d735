"""`okl init`: wire a checkout, say what was done, and help an empty store to its first lessons."""

import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from okl.base.errors import Invalid, NotFound, OklError
from okl.cli.asking import agrees
from okl.cli.output import say
from okl.local import git
from okl.local.agents.briefings import refresh_snapshots
from okl.local.agents.hosts import CLAUDE, CODEX, GEMINI, HOSTS, Host
from okl.local.agents.install.entries import Settings
from okl.local.agents.install.plan import Plan
from okl.local.client.config import CONFIG_FILE, Config
from okl.local.client.http import Client
from okl.local.gate import hook as pre_push

Commands = dict[str, Callable[[], None]]

_THIS_MACHINE = re.compile(r"https?://(?:127\.[\d.]+|localhost|\[::1\])(?:[:/]|$)")
_APPROVALS = {
    CLAUDE: "Claude Code asks once whether to use the MCP server.",
    CODEX: "Codex skips the hooks until you trust the project and approve them in /hooks.",
    GEMINI: "Gemini CLI runs the hooks only in a trusted folder.",
}


def install(hosts: list[Host], repo: str | None, dry_run: bool, first_steps: Commands) -> None:
    root = _root()
    if repo is not None and not re.fullmatch(r"[\w.-]+/[\w.-]+", repo, re.ASCII):
        raise Invalid(f"A repository is written owner/name, not {repo[:100]!r}.")
    config, plan = Config(str(root), repo), Plan(root)
    plan.edit(CONFIG_FILE, partial(_name_repo_and_server, config=config, repo=repo))
    plan.wire(hosts)
    _carry_out(plan, dry_run)
    say(pre_push.install(root, dry_run))
    if dry_run:
        return
    if plan.changes:
        say(f"\nWired {', '.join(host.title for host in hosts)}.")
        say("Commit the files to share them. They hold no token.")
        for host in hosts:
            if host in _APPROVALS:
                say(_APPROVALS[host])
    if not shutil.which("okl"):
        say("The hooks run `okl`, which is not on your PATH. Add its folder there.", "yellow")
    try:
        _get_started(config, first_steps)
    except OklError as error:
        say(f"\nNo lessons can be fetched yet. {error}", "yellow")


def uninstall(hosts: list[Host], dry_run: bool) -> None:
    plan = Plan(root := _root())
    plan.unwire(hosts)
    _carry_out(plan, dry_run)
    if len(hosts) == len(HOSTS):
        say(pre_push.uninstall(root, dry_run))
        if (root / CONFIG_FILE).exists():
            say(f"{CONFIG_FILE} stays, since okl's other commands read it.")


def _root() -> Path:
    try:
        return git.root()
    except git.GitError as error:
        raise Invalid(f"Run `okl init` in a git checkout. {error}") from None


def _name_repo_and_server(settings: Settings, config: Config, repo: str | None) -> None:
    try:
        settings["repo"] = repo or settings.get("repo") or config.repo
    except Invalid:
        return  # `_get_started` says how to name it
    if not _THIS_MACHINE.match(config.url):  # which would mean nothing to a teammate
        settings.setdefault("url", config.url)


def _carry_out(plan: Plan, dry_run: bool) -> None:
    if not dry_run:
        plan.apply()
    for file in plan.changes:
        verb = "create" if not file.before else "update" if file.after else "remove"
        say(f"Would {verb} {file.name}\n{file.diff()}\n" if dry_run else f"{verb.title()}d {file.name}")
    if not plan.changes:
        say("The agents' files need no change.")


def _get_started(config: Config, first_steps: Commands) -> None:
    try:
        summary = Client(config, timeout=5).get("/repo", repo=config.repo)
    except NotFound:
        summary = {"lessons": {}, "connected": False}
    if summary["lessons"]:
        refresh_snapshots(config)
        return
    say(f"\n{config.repo} has no lessons yet.")
    _offer("Import its rule files, such as AGENTS.md", "import", first_steps)
    if summary["connected"]:
        _offer("Learn from its past reviews", "backfill", first_steps)
    else:
        say("To learn from its past reviews: `okl learn`")


def _offer(step: str, command: str, first_steps: Commands) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        say(f"{step}: `okl {command}`")
        return
    if agrees(f"{step}?", by_default=True):
        first_steps[command]()
