from typing import Annotated, Literal

from cyclopts import Parameter

from okl.cli.commands import backfill, import_
from okl.cli.options import RepoOption

Agent = Literal["claude", "codex", "gemini", "cursor", "copilot", "all"]


def command(
    *,
    agent: Annotated[list[Agent] | None, Parameter(help="Only this agent. By default, those in use.")] = None,
    repo: RepoOption = None,
    dry_run: Annotated[bool, Parameter(help="Show the changes, and make none.")] = False,
    home: Annotated[bool, Parameter(help="Also change ~/.gemini, for Gemini CLI in subfolders.")] = False,
    uninstall: Annotated[bool, Parameter(help="Take okl's entries out again.")] = False,
) -> None:
    """Set up your coding agents' hooks and the pre-push check in this checkout.

    It also adds okl's MCP server. It keeps what the files already hold, and is safe to run again.
    """
    from okl.cli import installing
    from okl.local.agents.hosts import HOSTS

    hosts = [HOSTS[name] for name in dict.fromkeys(HOSTS if "all" in (agent or ()) else agent or ())]
    if uninstall:
        installing.uninstall(hosts or list(HOSTS.values()), dry_run, home)
    else:
        installing.install(
            hosts, repo, dry_run, home, {"import": import_.command, "backfill": backfill.command}
        )
