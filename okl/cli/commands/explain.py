from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from okl.cli.options import JsonOption, RepoOption


def command(
    log: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Show why a CI job or command failed, and what fixed it before.

    It prints up to 40 lines of the log, which needs no server, and then the lessons that match.

    Parameters
    ----------
    log
        A CI log or a command's output. By default, standard input.
    """
    from okl.cli.explaining import explain_log

    explain_log(log, repo, json)
