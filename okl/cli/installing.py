"""`okl init`: wire a checkout, say what was done, and help an empty store to its first lessons."""

import re
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from okl.base.errors import Invalid, NotFound, OklError
from okl.base.fields import NAME_PATTERN
from okl.cli.asking import agrees
from okl.cli.output import counted, say
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local import git
from okl.local.agents.briefings import refresh_snapshots
from okl.local.agents.hosts import CLAUDE, GEMINI, HOSTS, Host
from okl.local.agents.install import subfolders
from okl.local.agents.install.entries import Settings
from okl.local.agents.install.machine import in_use, is_installed, missing_approval
from okl.local.agents.install.plan import Plan
from okl.local.client.config import CONFIG_FILE, Config
from okl.local.client.http import Client
from okl.local.gate import hook as pre_push
from okl.local.rulebook.compiled import parsed
from okl.local.rulebook.finding import NOT_MERGED, only_rulebook

Commands = dict[str, Callable[[], None]]

_ADD_AT_HOME = "Add hooks to ~/.gemini/settings.json, so that Gemini CLI is briefed in subfolders too"
_REMOVE_AT_HOME = "Take okl's hooks out of ~/.gemini/settings.json, if no other checkout needs them"
_THIS_MACHINE = re.compile(r"https?://(?:127\.[\d.]+|localhost|\[::1\])(?:[:/]|$)")


def install(hosts: list[Host], repo: str | None, dry_run: bool, home: bool, first_steps: Commands) -> None:
    """With no `hosts`, those in use. Failing that Claude Code, whose hooks Cursor and Copilot run too."""
    root = _root()
    others = [] if hosts else [host for host in HOSTS.values() if not in_use(host, root)]
    hosts = hosts or [host for host in HOSTS.values() if host not in others] or [CLAUDE]
    if repo is not None and not re.fullmatch(NAME_PATTERN, repo):
        raise Invalid(f"A repository is written owner/name, not {repo[:100]!r}.")
    config, plan = Config(str(root), repo), Plan(root)
    plan.edit(CONFIG_FILE, partial(_name_repo_and_server, config=config, repo=repo))
    plan.wire(hosts)
    if CLAUDE in hosts:
        subfolders.wire_claude(plan)
    personal = GEMINI in hosts and is_installed(GEMINI) and subfolders.plan_for_gemini(True)
    _carry_out(plan, dry_run)
    say(pre_push.install(root, dry_run))
    if personal:
        _in_the_home(personal, home, dry_run, _ADD_AT_HOME, "okl init --home")
    if dry_run:
        return
    if CLAUDE in hosts:
        git.keep_out_of_commits(subfolders.CLAUDES_OWN, root)
    if plan.changes:
        _say_what_is_next(root, hosts, [host for host in others if host not in hosts])
    if not shutil.which("okl"):
        say("The hooks run `okl`, which is not on your PATH. Add its folder there.", "yellow")
    try:
        _get_started(config, first_steps)
    except OklError as error:
        say(f"\nNo lessons can be fetched yet. {error}", "yellow")


def uninstall(hosts: list[Host], dry_run: bool, home: bool) -> None:
    plan = Plan(root := _root())
    plan.unwire(hosts)
    if CLAUDE in hosts:
        subfolders.unwire_claude(plan)
    _carry_out(plan, dry_run)
    if GEMINI in hosts:
        _in_the_home(
            subfolders.plan_for_gemini(False), home, dry_run, _REMOVE_AT_HOME, "okl init --uninstall --home"
        )
    if len(hosts) == len(HOSTS):
        say(pre_push.uninstall(root, dry_run))
        if (root / CONFIG_FILE).exists():
            say(f"{CONFIG_FILE} stays, since okl's other commands read it.")


def _say_what_is_next(root: Path, hosts: list[Host], others: list[Host]) -> None:
    say(f"\nWired {', '.join(host.title for host in hosts)}.")
    say("Commit the files to share them. They hold no token.")
    if CLAUDE in hosts:
        say("Claude Code asks once whether to use the MCP server.")
    for host in hosts:
        if approval := missing_approval(host, root):
            say(f"{host.title} skips the hooks until you approve them. {approval}")
    if others:
        say(
            f"To wire another agent: `okl init --agent NAME`, with {', '.join(host.name for host in others)} or all."
        )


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


def _carry_out(plan: Plan, dry_run: bool, folder: str = "") -> None:
    if not dry_run:
        plan.apply()
    for file in plan.changes:
        verb = "create" if not file.before else "update" if file.after else "remove"
        is_own = bool(folder) or file.name == subfolders.CLAUDES_OWN
        name = folder + file.name + " (yours alone, for an agent started in a subfolder)" * is_own
        say(f"Would {verb} {name}\n{file.diff()}\n" if dry_run else f"{verb.title()}d {name}")
    if not plan.changes:
        say("The agents' files need no change.")


def _in_the_home(plan: Plan, asked: bool, dry_run: bool, step: str, command: str) -> None:
    """Nothing outside the checkout changes unless the user says so."""
    if plan.changes and (asked or _wants(step, command, by_default=False)):
        _carry_out(plan, dry_run, "~/")


def _get_started(config: Config, first_steps: Commands) -> None:
    if (content := only_rulebook(config)) is not None:
        rules = counted(len(parsed(content).live), "rule")
        say(f"\nThe hooks and the gate use the {rules} of {RULEBOOK_FILE}." if content else f"\n{NOT_MERGED}")
        return
    try:
        summary = Client(config, timeout=5).get("/repo", repo=config.repo)
    except NotFound:
        summary = {"lessons": {}, "connected": False}
    if summary["lessons"]:
        refresh_snapshots(config)
        return
    say(f"\n{config.repo} has no lessons yet.")
    if _wants("Import its rule files, such as AGENTS.md", "okl import"):
        first_steps["import"]()
    if not summary["connected"]:
        say("To learn from its past reviews: `okl learn`")
    elif _wants("Learn from its past reviews", "okl backfill"):
        first_steps["backfill"]()


def _wants(step: str, command: str, by_default: bool = True) -> bool:
    if sys.stdin.isatty() and sys.stdout.isatty():
        return agrees(f"{step}?", by_default)
    say(f"{step}: `{command}`")
    return False
