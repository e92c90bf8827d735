"""Claude Code and Gemini CLI read a project's hooks only if they are started at its top.

From a subfolder, Claude Code still reads the checkout's uncommitted settings, and Gemini CLI the user's own.
"""

import os
from binascii import crc32
from functools import partial
from pathlib import Path

from okl.base.home import home, write_private
from okl.local import git
from okl.local.agents.edits import text_of
from okl.local.agents.hosts import CLAUDE, GEMINI, Host
from okl.local.agents.install import entries
from okl.local.agents.install.machine import home_of, is_installed
from okl.local.agents.install.plan import Plan

CLAUDES_OWN = ".claude/settings.local.json"


def wire(plan: Plan, hosts: list[Host]) -> Plan:
    """Adds to the checkout's plan, and returns one for the user's home."""
    personal = _for_the_home()
    if CLAUDE in hosts:
        plan.edit(CLAUDES_OWN, partial(entries.copy_hooks, host=CLAUDE, lines=plan.hook_commands(CLAUDE)))
    if GEMINI in hosts and is_installed(GEMINI):
        # These run in every project, so they take no command from this one.
        lines = {hook.name: entries.command_for(GEMINI, hook, in_subfolders=True) for hook in GEMINI.hooks}
        personal.edit(GEMINI.hooks_file, partial(entries.add_hooks, host=GEMINI, lines=lines))
    return personal


def unwire(plan: Plan, hosts: list[Host]) -> Plan:
    personal = _for_the_home()
    if CLAUDE in hosts:
        plan.edit(CLAUDES_OWN, partial(entries.remove_hooks, host=CLAUDE))
    others = {Path(os.fsdecode(note.read_bytes())) for note in _gemini_checkouts().glob("*")} - {plan.root}
    if GEMINI in hosts and not any(
        "hook gemini" in text_of(str(root / GEMINI.hooks_file)) for root in others
    ):
        personal.edit(GEMINI.hooks_file, partial(entries.remove_hooks, host=GEMINI))
    return personal


def keep_track(root: Path, hosts: list[Host]) -> None:
    """Keep the user's file out of commits, and note who relies on the entries in the home."""
    if CLAUDE in hosts and git.ask("check-ignore", "--quiet", CLAUDES_OWN, cwd=root) is None:
        excluded = git.own_path("info/exclude", root)
        if CLAUDES_OWN not in text_of(str(excluded)):
            excluded.parent.mkdir(exist_ok=True)
            with excluded.open("a") as file:
                file.write(f"\n/{CLAUDES_OWN}\n")
    if GEMINI in hosts and is_installed(GEMINI):
        name = os.fsencode(root.resolve())
        write_private(str(_gemini_checkouts() / f"{crc32(name):08x}"), name)


def _for_the_home() -> Plan:
    return Plan(home_of(GEMINI).parent, trusts_links=True)


def _gemini_checkouts() -> Path:
    return Path(home(), "gemini-checkouts")
