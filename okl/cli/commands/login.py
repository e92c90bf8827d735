import os
import sys
from getpass import getpass

from okl.base.errors import Invalid
from okl.cli.options import connect
from okl.cli.output import say
from okl.local.client.config import Config, normal_url
from okl.local.client.logins import save_login


def command(url: str | None = None, /, *, forget: bool = False) -> None:
    """Log in to an okl server with a token.

    The token is asked for, or read from standard input. It is stored, and sent only to that server.

    Parameters
    ----------
    url
        The server's address. At a terminal, by default, the one that this checkout or the last login names.
    forget
        Remove the stored token instead.
    """
    if not (url or forget or sys.stdin.isatty()):  # nobody would see where a checkout sends the token
        raise Invalid("Name the server that the token is for: `okl login https://okl.example.com`.")
    url = normal_url(url) if url else Config().url
    if forget:
        save_login(url, None)
        say(f"Forgot the token for {url}.")
        return
    token = (getpass(f"Token for {url}: ") if sys.stdin.isatty() else sys.stdin.readline()).strip()
    if not token:
        raise Invalid("No token was given. An admin makes one with `okl token create`.")
    os.environ.update(OKL_URL=url, OKL_TOKEN=token)
    caller = connect().get("/whoami")
    save_login(url, token)
    covered = "every repository" if caller["repos"] is None else ", ".join(caller["repos"])
    say(f"Logged in to {url} as {caller['name']}: {caller['role']} of {covered}.")
