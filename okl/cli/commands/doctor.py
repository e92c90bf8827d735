from typing import Annotated

from cyclopts import Parameter

from okl.cli.options import JsonOption, RepoOption
from okl.cli.output import print_json, say
from okl.local.client.config import Config

_STYLES = {"ok": "", "warning": "yellow", "fault": "red"}


def command(
    *,
    repo: RepoOption = None,
    run_adapted: Annotated[bool, Parameter(help="Also run hook commands that someone has changed.")] = False,
    as_json: JsonOption = False,
) -> int:
    """Check that okl is set up properly, and say how to mend what is not.

    It tries the server, token, GitHub connection, workers, reader and hooks, and exits 1 if any has a fault.
    """
    from msgspec import to_builtins

    from okl.local.agents.doctor import examine

    checkups = []
    for checkup in examine(Config(repo=repo), run_adapted):
        checkups.append(checkup)
        if not as_json:
            say(f"{checkup.status:<8} {checkup.name:<14} {checkup.detail}", _STYLES[checkup.status])
            if checkup.remedy:
                say(f"{'':<23} {checkup.remedy}")
    if as_json:
        print_json(to_builtins(checkups))
    return int(any(checkup.status == "fault" for checkup in checkups))
