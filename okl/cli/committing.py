"""`okl export rulebook`, and the part that the committed rulebook has in `okl learn`."""

from pathlib import Path

import msgspec

from okl.base.errors import Invalid
from okl.cli.output import counted, say
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import read_rulebook
from okl.engine.rulebook.values import Files
from okl.local.client.http import Client
from okl.local.rulebook.files import on_default_branch, refuse_to_overwrite_edits, write_files

_PATIENCE_SECONDS = 600


def hand_in_rulebook(client: Client, repo: str | None = None) -> None:
    """Before fetching, it keeps the rules' numbers. After, it spares the reader the threads that were read."""
    root = client.config.root
    if root and not client.config.is_about_another_repo and (files := on_default_branch(Path(root))):
        body = {"repo": repo or read_rulebook(files.rulebook).repo, "committed": msgspec.to_builtins(files)}
        Client(client.config, _PATIENCE_SECONDS).post("/rulebook/follow", body)


def export_rulebook(client: Client, folder: Path | None = None) -> None:
    if (top := folder or client.config.root) is None:
        raise Invalid("Run this in a checkout, or name its folder with --output.")
    if not (root := Path(top)).is_dir():
        raise Invalid(f"{root} is not a folder. For a rulebook, --output names the repository's folder.")
    refuse_to_overwrite_edits(root)
    body = {"repo": client.config.repo, "committed": msgspec.to_builtins(on_default_branch(root))}
    reply = Client(client.config, _PATIENCE_SECONDS).post("/rulebook/export", body)
    write_files(root, msgspec.convert(reply["files"], Files))
    say(f"Wrote {counted(reply['rules'], 'rule')} to {RULEBOOK_FILE}.")
    say(f"The gate holds a push for {reply['blocking']:,} of them, and warns of {reply['warning']:,}.")
    say(f"Commit it with {LEDGER_FILE}. On the default branch, it serves every clone with no server.")
