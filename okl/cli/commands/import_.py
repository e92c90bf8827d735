from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from okl.cli.options import JsonOption, ReaderName, RepoOption, connect

_PATIENCE_SECONDS = 1500


def command(
    *files: Path,
    yes: bool = False,
    dry_run: bool = False,
    reader: Annotated[ReaderName | None, Parameter(name="--with")] = None,
    repo: RepoOption = None,
    json: JsonOption = False,
) -> None:
    """Import rules that you already have, such as those in AGENTS.md.

    It shows a preview first. It reads agents' rule files, CONTRIBUTING.md, .learnings logs, seed packs,
    CSV and okl's own JSON.

    Parameters
    ----------
    files
        By default, the rule files and logs of this checkout.
    yes
        Import without asking.
    dry_run
        Only preview.
    reader
        Who words the rules and matches them to lessons, or none.
    """
    from okl.cli.importing.run import run_import

    run_import(connect(repo, _PATIENCE_SECONDS), files, reader, yes=yes, dry_run=dry_run, as_json=json)
