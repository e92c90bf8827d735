"""Claude Code and Gemini CLI read a project's hooks only if they are started at its top.

From a subfolder, Claude Code still reads the checkout's uncommitted settings, and Gemini CLI the user's own.
"""

from functools import partial

from okl.local.agents.hosts import CLAUDE, GEMINI
from okl.local.agents.install import entries
from okl.local.agents.install.machine import home_of
from okl.local.agents.install.plan import Plan

CLAUDES_OWN = ".claude/settings.local.json"


def wire_claude(plan: Plan) -> None:
    plan.edit(CLAUDES_OWN, partial(entries.copy_hooks, host=CLAUDE, lines=plan.hook_commands(CLAUDE)))


def unwire_claude(plan: Plan) -> None:
    plan.edit(CLAUDES_OWN, partial(entries.remove_hooks, host=CLAUDE))


def plan_for_gemini(wired: bool) -> Plan:
    """For the user's home. These hooks run in every project, so they take no command from this one."""
    lines = {hook.name: entries.command_for(GEMINI, hook, in_subfolders=True) for hook in GEMINI.hooks}
    change = partial(entries.add_hooks, lines=lines) if wired else entries.remove_hooks
    plan = Plan(home_of(GEMINI).parent, trusts_links=True)
    plan.edit(GEMINI.hooks_file, partial(change, host=GEMINI))
    return plan
