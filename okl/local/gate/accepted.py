"""Which code the team has already, so that whoever pushes it on is not its author."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from okl.base.errors import Invalid
from okl.local import git
from okl.local.client.config import Config

_PICKED_FROM = re.compile(r"^\(cherry picked from commit ([0-9a-f]{40,64})\)$", re.MULTILINE)
_MOST_PICKS = 20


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


def picked_commits(root: Path, tip: str, bases: Sequence[str], known: Sequence[str]) -> list[str]:
    """The known commits that `cherry-pick -x` names as the origin of the change's own."""
    messages = git.run("rev-list", "--format=%B", tip, "--not", *bases, "--", cwd=root)
    return [
        commit
        for commit in _PICKED_FROM.findall(messages)[:_MOST_PICKS]
        if git.ask("rev-list", "-1", commit, "--not", *known, "--", cwd=root) == ""
    ]
