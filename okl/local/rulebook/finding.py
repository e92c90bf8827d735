"""Which version of the rulebook counts."""

import os
from collections.abc import Iterable
from contextlib import suppress

from okl.base.errors import OklError
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local import git
from okl.local.client.config import Config
from okl.local.client.http import Client

NOT_MERGED = f"{RULEBOOK_FILE} is not on the default branch yet, so its rules are not in force."
_PATIENCE = 3


def committed_rulebook(config: Config, first: Iterable[str] = ()) -> bytes | None:
    """The default branch's, since anyone can write a branch's. Empty if only a branch has one.

    `first` are revisions to prefer. A file that is in no commit yet is the user's own, to try out.
    """
    if (root := config.root) is None or config.is_about_another_repo:
        return None
    try:
        trusted = [*first, *(git.default_branches(root) or ["HEAD"])]
        names = [f"{revision}:./{RULEBOOK_FILE}" for revision in (*trusted, "HEAD")]
        blobs = git.read_blobs(names, root)
    except git.GitError:  # the files came without their history
        names, blobs = [], {}
    for name in names[:-1]:
        if name in blobs:
            return blobs[name] or b"\n"
    if blobs:
        return b""
    with suppress(OSError), open(os.path.join(root, RULEBOOK_FILE), "rb") as file:
        return file.read() or b"\n"
    return None


def server_answers(config: Config) -> bool:
    """For this repository. Then it wins."""
    with suppress(OklError):
        return bool(Client(config, _PATIENCE).get("/repo", repo=config.repo))
    return False


def only_rulebook(config: Config) -> bytes | None:
    """The rulebook, where there is no server to ask."""
    content = committed_rulebook(config)
    return None if content is None or server_answers(config) else content
