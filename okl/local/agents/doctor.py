"""Check all that briefings depend on, and say how to mend what is wrong."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from okl.base.errors import NotFound, OklError, Unavailable
from okl.base.home import home
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local.agents.briefings import refresh_snapshots
from okl.local.agents.deadline import hook_seconds
from okl.local.agents.hosts import CLAUDE, GEMINI, HOSTS, Host
from okl.local.agents.install import subfolders
from okl.local.agents.install.entries import command_for
from okl.local.agents.install.machine import in_use, is_installed, missing_approval
from okl.local.agents.install.plan import Plan
from okl.local.agents.trials import try_hooks, try_mcp, try_pre_push
from okl.local.client.config import Config
from okl.local.client.http import Client
from okl.local.gate import hook as pre_push
from okl.local.rulebook.compiled import parsed
from okl.local.rulebook.finding import NOT_MERGED, only_rulebook

_ABOUT_THE_REPO = "`okl import` or `okl github connect` adds it; `okl init --repo` corrects its name."
_ON_THE_PATH = "Mend the faults above, and put the folder of this `okl` first on the agent's PATH."


class Checkup(Struct):
    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    remedy: str = ""


def examine(config: Config, run_adapted: bool) -> Iterator[Checkup]:
    client = Client(config, timeout=10)
    content = only_rulebook(config)
    access = [] if content is not None and not config.has_token else _access(client)
    yield from access
    if content is not None:
        yield _attempt("Rulebook", partial(_rulebook, content), "Correct the file on the default branch.")
    elif all(checkup.status != "fault" for checkup in access):
        yield _attempt("Repository", lambda: _repository(client), _ABOUT_THE_REPO)
        for name, check in {
            "GitHub": _github,
            "Workers": _workers,
            "Reader": _reader,
        }.items():
            yield _attempt(name, partial(check, client), "See the server's log.")
    if config.root is None:
        yield Checkup("Checkout", "warning", "This is not a checkout.", "Run this in one to check its hooks.")
        return
    yield from _checkout(Path(config.root), run_adapted)


def _attempt(name: str, check: Callable[[], Checkup], remedy: str) -> Checkup:
    try:
        return check()
    except (OklError, OSError) as error:
        return Checkup(name, "fault", str(error), remedy)


def _rulebook(content: bytes) -> Checkup:
    if not content:
        return Checkup("Rulebook", "warning", NOT_MERGED, "Merge it.")
    return Checkup(
        "Rulebook", "ok", f"{RULEBOOK_FILE}: {len(parsed(content).live):,} in use, with no server."
    )


def _access(client: Client) -> list[Checkup]:
    url, started = client.config.url, time.monotonic()
    try:
        caller = client.get("/whoami")
    except Unavailable as error:
        return [
            Checkup("Server", "fault", str(error), "Start it with `okl serve`, or `okl login` to another.")
        ]
    except OklError as error:
        remedy = f"An admin makes one with `okl token create`. Store it with `okl login {url}`."
        return [Checkup("Token", "fault", str(error), remedy)]
    seconds = time.monotonic() - started
    server = Checkup("Server", "ok", f"{url} answered in {seconds * 1000:.0f} ms.")
    if seconds > hook_seconds() / 4:
        server.status, server.remedy = (
            "warning",
            "That is slow for a hook. Check the load, or raise OKL_HOOK_SECONDS.",
        )
    token = Checkup("Token", "ok", f"{caller['name']}, with the {caller['role']} role.")
    if caller["role"] == "reader":
        token.status, token.remedy = (
            "warning",
            "Agents need the agent role to propose and to report outcomes.",
        )
    return [server, token]


def _repository(client: Client) -> Checkup:
    counts = client.get("/repo", repo=client.config.repo)["lessons"]
    try:
        refresh_snapshots(client.config)
    except OSError as error:
        return Checkup("Repository", "fault", f"No snapshot can be kept: {error}", f"Make {home()} writable.")
    if live := counts.get("active", 0) + counts.get("candidate", 0):
        return Checkup(
            "Repository", "ok", f"{client.config.repo}: {live:,} in use, and the snapshot is current."
        )
    detail = f"{client.config.repo} has no lesson to brief yet."
    return Checkup("Repository", "warning", detail, "`okl learn` and `okl import` find the first ones.")


def _github(client: Client) -> Checkup:
    github, name = client.get("/github"), client.config.repo
    if github["mode"] == "listen-only":
        remedy = f"Open {client.config.url}/setup, or run `okl github connect {name}`."
        return Checkup("GitHub", "warning", "Not connected: okl only listens to webhooks.", remedy)
    repo = next((repo for repo in github["repos"] if repo["name"].lower() == name.lower()), None)
    if repo is None:
        remedy = f"Add it at {url}." if (url := github["install_url"]) else f"Run `okl github add {name}`."
        return Checkup("GitHub", "fault", f"The connection does not cover {name}.", remedy)
    problems = [each["problem"] for each in (repo, *github["accounts"]) if each["problem"]]
    problems += [f"{each['account']} has suspended it." for each in github["accounts"] if each["suspended"]]
    if problems:
        return Checkup("GitHub", "fault", " ".join(problems), "Renew the access with `okl github connect`.")
    return Checkup("GitHub", "ok", f"Connected as {github['name']}, by {repo['events']}.")


def _workers(client: Client) -> Checkup:
    status = client.get("/status")
    detail = f"{status['workers']} running, {status['pending']:,} jobs pending, {status['failed']:,} failed."
    if not status["workers"]:
        return Checkup("Workers", "fault", detail, "Start `okl worker` and `okl beat`.")
    if status["failed"]:
        return Checkup(
            "Workers", "warning", detail, "`okl jobs` shows why, and `okl jobs retry` tries again."
        )
    return Checkup("Workers", "ok", detail)


def _reader(client: Client) -> Checkup:
    try:
        progress = client.get("/reader", repo=client.config.repo)
    except NotFound:
        return Checkup("Reader", "ok", "There is nothing to read yet.")
    unread, reader = progress["unread"] + progress["given_up"], progress["reader"]
    detail = f"Unread threads: {unread:,}. " + (
        f"The server's reader is {reader}." if reader else "The server has no reader."
    )
    if unread and (progress["problem"] or progress["given_up"] or not reader):
        remedy = "Run `okl learn` here, to have your coding agent read them."
        return Checkup("Reader", "warning", f"{detail} {progress['problem'] or ''}".strip(), remedy)
    return Checkup("Reader", "ok", detail)


def _checkout(root: Path, run_adapted: bool) -> Iterator[Checkup]:
    for host in HOSTS.values():
        yield _attempt(host.title, partial(_agent, root, host, run_adapted), "Correct the file.")
    if trouble := try_mcp(root):
        yield Checkup("MCP server", "fault", trouble, _ON_THE_PATH)
    else:
        yield Checkup("MCP server", "ok", "It starts and lists its tools.")
    yield _attempt(
        "Pre-push hook", lambda: check_pre_push(root, run_adapted), "Run `okl init` in a git checkout."
    )


def _agent(root: Path, host: Host, run_adapted: bool) -> Checkup:
    plan, rewire = Plan(root), f"Run `okl init --agent {host.name}`."
    if not (commands := plan.hook_commands(host)):
        if in_use(host, root):
            return Checkup(host.title, "warning", "Not wired.", rewire)
        return Checkup(host.title, "ok", "Not in use here, and not wired.")
    lacking = [host.hooks_file] * any(not (hook.extra or hook.name in commands) for hook in host.hooks)
    if lacking := lacking + [host.mcp_file] * (not plan.has_server(host)):
        files = " and ".join(dict.fromkeys(lacking))
        return Checkup(host.title, "fault", f"Some of okl's entries are missing from {files}.", rewire)
    plan.wire([host])
    # Whoever can commit can write these commands, and the agent itself asks before it runs them.
    written = plan.hook_commands(host)
    if not run_adapted and any(written[hook.name] != command_for(host, hook) for hook in host.hooks):
        remedy = f"Read them in {host.hooks_file}, then run `okl doctor --run-adapted`."
        return Checkup(host.title, "warning", "Its commands were adapted, so they were not run.", remedy)
    if trouble := try_hooks(root, host, commands):
        return Checkup(host.title, "fault", trouble, _ON_THE_PATH)
    if approval := missing_approval(host, root):
        return Checkup(
            host.title, "warning", "It skips the hooks, since you have not approved them.", approval
        )
    if plan.changes:
        return Checkup(host.title, "warning", "It works, but an earlier okl wired it.", rewire)
    if host is CLAUDE:
        subfolders.wire_claude(plan)
    elif host is GEMINI and is_installed(host):
        plan, rewire = subfolders.plan_for_gemini(True), "Run `okl init --agent gemini --home`."
    if plan.changes:
        return Checkup(host.title, "warning", "Started in a subfolder, it runs no hooks.", rewire)
    return Checkup(host.title, "ok", f"All {len(commands)} hooks answered.")


def check_pre_push(root: Path, run_adapted: bool) -> Checkup:
    name = "Pre-push hook"
    if (hook := pre_push.installed_hook(root)) is None:
        return Checkup(name, "warning", "Not installed, so pushes go unchecked.", "Run `okl init`.")
    if not (run_adapted or pre_push.is_as_written(hook, root)):
        remedy = f"Run `okl init`. Or read {hook}, then run `okl doctor --run-adapted`."
        return Checkup(name, "warning", "It is not what `okl init` writes, so it was not run.", remedy)
    if trouble := try_pre_push(root, hook):
        return Checkup(name, "fault", trouble, _ON_THE_PATH)
    return Checkup(name, "ok", "It judged a trial push.")
