"""Which code the team has already, so that whoever pushes it on is not its author."""

import re
from contextlib import suppress
from pathlib import Path

from okl.base.errors import Invalid
from okl.engine.gate.backports import picks_in
from okl.local import git
from okl.local.client.config import Config
from okl.local.gate.changes import CheckoutChange
from okl.local.versions import Commit


def known_commits(root: Path, target: str | None) -> list[str]:
    """As arguments for rev-list. Nothing has judged a contributor's fork, or a fetched pull request."""
    listed = git.ask("config", "--get-regexp", r"^remote\..*\.url$", cwd=root) or ""
    pairs = (line.partition(" ") for line in listed.splitlines())
    urls = {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in pairs}
    ours = [name for name in urls if name in (target, "origin", "upstream")] or list(urls)
    if len(ours) < len(urls):
        with suppress(Invalid):  # said later, if there is anything to check
            address = re.compile(rf"[/:]{re.escape(Config(str(root)).repo)}(\.git)?/?$", re.IGNORECASE)
            ours += [name for name, url in urls.items() if address.search(url)]
    return [
        argument
        for name in ours
        for argument in (f"--exclude={name}/pr/*", f"--exclude={name}/pull/*", f"--remotes={name}")
    ]


def sources_of(change: CheckoutChange) -> list[str]:
    """What it merges, what it was picked from, and the default branch, from which backports come."""
    root = change.after.root
    if not (isinstance(change.after, Commit) and change.bases):
        return []
    default = [ref for ref in git.default_branches(root)[:1] if ref.startswith("refs/remotes/")]
    if default and not change.known and change.is_partly_in(default[0]):
        default = []  # a range may be part of the default branch, which then vouches for nothing in it
    messages = git.run("rev-list", "--format=%B", change.tip, "--not", *change.bases, "--", cwd=root)
    known = change.known or default
    picked = [
        commit
        for commit in picks_in(messages)
        if git.ask("rev-list", "-1", commit, "--not", *known, "--", cwd=root) == ""
    ]
    return [*change.bases[1:], *default, *picked]
