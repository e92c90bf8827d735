import sys
from pathlib import Path
from typing import Literal

from okl.base.errors import Invalid
from okl.cli.lessons import lesson_pages
from okl.cli.options import RepoOption, connect
from okl.cli.output import say
from okl.local.client.http import Client

_PATIENCE_SECONDS = 600


def command(
    format: Literal["json", "rulebook", "agents", "claude", "cursor", "copilot"] = "json",
    *,
    output: Path | None = None,
    budget: int = 12_000,
    repo: RepoOption = None,
) -> None:
    """Write the lessons as a rulebook to commit, as agents' rule files or as JSON.

    Parameters
    ----------
    format
        json imports again without loss; rulebook serves clones that have no server;
        agents keeps a block in AGENTS.md; the rest write path-scoped files.
    output
        The file for json (by default, standard output) or agents; for the rest, the repository's folder.
    budget
        The most bytes of rules to write. The most severe and most repeated lessons go first.
    """
    if format == "rulebook":
        from okl.cli.committing import export_rulebook

        export_rulebook(connect(repo), output)
        return
    client = connect(repo, _PATIENCE_SECONDS)
    try:
        if format != "json":
            _write_rules(client, format, output, budget)
            return
        content = client.send("GET", "/export", None, {"repo": client.config.repo})[2]
        output.write_bytes(content) if output else sys.stdout.buffer.write(content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Invalid(f"{error.filename} cannot be written: {error.strerror}.") from None


def _write_rules(
    client: Client, format: Literal["agents", "claude", "cursor", "copilot"], output: Path | None, budget: int
) -> None:
    from okl.engine.exchange.rule_export import block_lines, rule_files
    from okl.local.exchange.checkout import write_block, write_rule_files
    from okl.local.links import path_to_write

    # It also refuses a misspelt name, which must not empty the files.
    client.post("/import/finish", {"repo": client.config.repo})
    lessons, root = lesson_pages(client, 0, state="active")["items"], Path(client.config.root or ".")
    if format == "agents":
        lines, written = block_lines(lessons, budget)
        write_block(path := output or path_to_write(root, "AGENTS.md"), lines)
        names = [path.name]
    else:
        files, written = rule_files(lessons, format, budget)
        write_rule_files(output or root, format, files)
        names = list(files)
    say(f"Wrote {written:,} of {len(lessons):,} active lessons" + "".join(f"\n  {name}" for name in names))
    if written < len(lessons):
        say(
            f"The rest did not fit in {budget:,} bytes; --budget raises that. Hooks brief all of them.", "dim"
        )
