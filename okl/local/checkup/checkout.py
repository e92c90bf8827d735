"""Gather evidence from the committed files of a checkout's default branch. No other file is read."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from okl.engine.checkup.files import LARGEST_FILE, is_worth_reading
from okl.engine.checkup.gathering import gather
from okl.engine.checkup.values import Claim, Dossier
from okl.local import git
from okl.local.client.config import Config, remote_of
from okl.local.gate.changes import CheckoutChange, default_branch
from okl.local.gate.scopes import later_names
from okl.local.versions import Commit

_FILES_AT_ONCE = 200


def commit_to_check(config: Config) -> Commit | None:
    if config.root is None or not Path(config.root, ".git").exists():
        return None
    root = Path(config.root)
    commit = git.commit_of(default_branch(root) or "HEAD", root)
    return Commit(root, commit) if commit else None


def is_checkout_of(config: Config, commit: Commit, repo: str, merges: Sequence[str]) -> bool:
    """By its own word, or by its history. A name on the command line is not enough."""
    named = config.table.get("repo") or (remote_of(config.root) or ("", ""))[1]
    return str(named).lower() == repo.lower() or not set(merges).isdisjoint(
        git.run("rev-list", commit.revision, "--", cwd=commit.root).split()
    )


def gather_from(commit: Commit, claims: Sequence[Claim]) -> list[Dossier]:
    history = CheckoutChange([], commit)
    return gather(claims, _files(commit), lambda place: later_names(place, history))


def _files(commit: Commit) -> Iterator[tuple[str, bytes]]:
    entries = git.listed_paths("ls-tree", "-r", "-l", "-z", commit.revision, cwd=commit.root)
    for start in range(0, len(entries), _FILES_AT_ONCE):
        wanted = {}
        for details, _, path in (entry.partition("\t") for entry in entries[start : start + _FILES_AT_ONCE]):
            mode, _, blob, size = details.split()
            if mode.startswith("100") and size.isdigit() and int(size) <= LARGEST_FILE and path.isprintable():
                wanted[path] = blob if is_worth_reading(path) else ""
        contents = git.read_blobs(filter(None, wanted.values()), commit.root)
        yield from ((path, contents.get(blob, b"")) for path, blob in wanted.items())
