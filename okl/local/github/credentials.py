"""Find the GitHub that a checkout comes from, and the user's token for it."""

import os
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

from okl.local.client.config import remote_of


class Token(NamedTuple):
    secret: str
    origin: str


def github_of_checkout(root: str | None) -> str | None:
    """An SSH alias has no dot, and says nothing of the real host."""
    if given := os.environ.get("GH_HOST") or os.environ.get("GITHUB_SERVER_URL"):
        return given
    remote = remote_of(root)
    host = remote[0].removeprefix("ssh.") if remote else ""
    return (
        None
        if "." not in host
        else "github.com"
        if host.startswith("github.com") and "." not in host[10:]
        else host
    )


def token_for(url: str, named: bool) -> Token | None:
    """GITHUB_TOKEN goes to github.com or to a host that the user named, and never to whatever a remote says."""
    host = urlsplit(url).netloc
    named = named or bool(os.environ.get("GH_HOST") or os.environ.get("GITHUB_SERVER_URL"))
    variables = ("GH_ENTERPRISE_TOKEN",) * (named and host != "github.com") + ("GH_TOKEN", "GITHUB_TOKEN")
    for name in variables if named or host == "github.com" else ():
        if secret := os.environ.get(name, "").strip():
            return Token(secret, name)
    # Given these variables, gh would hand them out for other hosts too.
    own = {name: value for name, value in os.environ.items() if not name.endswith("_TOKEN")}
    try:
        done = subprocess.run(
            ["gh", "auth", "token", "--hostname", host],
            env=own,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=30,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return Token(done.stdout.strip(), "`gh`") if done.returncode == 0 and done.stdout.strip() else None
