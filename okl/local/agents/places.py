"""Which checkout's lessons hold where an agent works."""

import os

from okl.local.agents.edits import text_of
from okl.local.client.config import CONFIG_FILE, checkout_root


def wired_root(folder: str) -> str | None:
    """The checkout that `okl init` has wired. A submodule that is not wired itself goes by its parent."""
    root = checkout_root(folder) if folder else None
    if root is None or os.path.isfile(os.path.join(root, CONFIG_FILE)):
        return root
    if (parent := checkout_root(os.path.dirname(root))) is None or parent == root:
        return None
    settings = (line.partition("=") for line in text_of(os.path.join(parent, ".gitmodules")).splitlines())
    submodules = [value.strip().strip('"') for key, _, value in settings if key.strip() == "path"]
    return wired_root(parent) if os.path.relpath(root, parent).replace(os.sep, "/") in submodules else None
