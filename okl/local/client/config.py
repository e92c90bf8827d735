"""Which server, token and repository a client uses. Hooks import this, so imports are few and late."""

import json
import os
import re
from binascii import crc32

from okl.base.errors import Invalid, Unauthenticated
from okl.base.home import home, write_private
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local.client.logins import read_logins

DEFAULT_PORT = 8700
OWN_SERVER = f"http://127.0.0.1:{DEFAULT_PORT}"
CONFIG_FILE = os.path.join(".okl", "config.toml")


class Config:
    """From `OKL_*` variables, then the checkout's `.okl/config.toml`, then `okl login` and the git remote."""

    def __init__(self, cwd: str | None = None, repo: str | None = None) -> None:
        self.root = checkout_root(cwd or os.getcwd())
        self.table = _read_table(self.root)
        self.named = repo
        self.last_resort: str | None = None  # the repository, if nothing else names one
        self._repo = repo or os.environ.get("OKL_REPO") or self.table.get("repo")
        default, self._tokens = read_logins()
        # The user chose this one. A checkout's config is written by whoever can commit to it.
        self._chosen = normal_url(os.environ.get("OKL_URL") or default or OWN_SERVER)
        listed = None if os.environ.get("OKL_URL") else self.table.get("url")
        self.url = normal_url(str(listed)) if listed else self._chosen

    @property
    def token(self) -> str:
        given = os.environ.get("OKL_TOKEN", "").strip()
        if token := (given if self.url == self._chosen else None) or self._tokens.get(self.url):
            return token
        if given:
            raise Unauthenticated(
                f"This checkout names the server {self.url}. To send OKL_TOKEN there, set OKL_URL to it."
            )
        if self.url == OWN_SERVER:
            raise Unauthenticated(
                "This needs a server. Run `okl serve` in another terminal, or `okl login URL` for your team's."
            )
        raise Unauthenticated(f"There is no token for {self.url}. Run `okl login {self.url}`.")

    @property
    def has_token(self) -> bool:
        """Without one, no server is set up for this checkout."""
        try:
            return bool(self.token)
        except Unauthenticated:
            return False

    @property
    def has_rulebook(self) -> bool:
        """A quick guess, from the working tree."""
        return self.root is not None and os.path.isfile(os.path.join(self.root, RULEBOOK_FILE))

    @property
    def is_about_another_repo(self) -> bool:
        """`--repo` names one that is neither the checkout's nor its rulebook's."""
        if self.named is None:
            return False
        named = self.named.lower()
        return not (  # the rulebook last, since it may be large or half edited
            named == str(self.table.get("repo")).lower()
            or named == str((remote_of(self.root) or ("", None))[1]).lower()
            or named == str(self._rulebooks_repo()).lower()
        )

    def _rulebooks_repo(self) -> str | None:
        if not (self.root and self.has_rulebook):
            return None
        from okl.engine.rulebook.reading import read_rulebook, text_in

        with open(os.path.join(self.root, RULEBOOK_FILE), "rb") as file:
            return read_rulebook(text_in(file.read())).repo

    @property
    def repo(self) -> str:
        self._repo = self._repo or (remote_of(self.root) or ("", None))[1] or self._rulebooks_repo()
        if not (repo := self._repo or self.last_resort):
            raise Invalid("Which repository? Pass --repo owner/name, set OKL_REPO, or work in its checkout.")
        return str(repo)


def normal_url(url: str) -> str:
    if found := re.fullmatch(r"(?i)(https?://[\w.:\[\]-]+)((?:/[\w.~-]+)*)/*", url.strip(), re.ASCII):
        return found[1].lower() + found[2]
    raise Invalid(f"{url[:100]!r} is not a server's address, such as https://okl.example.com.")


def checkout_root(folder: str) -> str | None:
    folder = os.path.abspath(folder)
    while not any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", CONFIG_FILE)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder


def _read_table(root: str | None) -> dict[str, object]:
    if root is None or not os.path.isfile(path := os.path.join(root, CONFIG_FILE)):
        return {}
    try:
        with open(path, encoding="utf-8") as file:
            return _parsed(
                file.read().removeprefix("\ufeff"),
                os.path.join(home(), "cache", f"config-{crc32(os.fsencode(root)):08x}"),
            )
    except (OSError, ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid TOML: {error}.") from None


def _parsed(text: str, cache: str) -> dict[str, object]:
    """Importing tomllib takes a quarter of a hook's time, so the last result is kept as JSON."""
    try:
        with open(cache, "rb") as file:
            return dict(json.load(file)[text])
    except (OSError, ValueError, KeyError):
        import tomllib
        from contextlib import suppress

        table = tomllib.loads(text)
        with suppress(OSError):
            write_private(cache, json.dumps({text: table}, default=str).encode())
        return table


def remote_of(root: str | None) -> tuple[str, str] | None:
    """Its host and repository. In a fork's checkout, `upstream` is where the reviews happen."""
    from okl.local import git

    for remote in ("upstream", "origin") if root else ():
        address = (git.ask("remote", "get-url", remote, cwd=root) or "").strip()
        if found := re.fullmatch(
            r"(?:\w+://([^/]+)/|([^/:]+):)(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?", address
        ):
            return (found[1] or found[2]).rpartition("@")[2].partition(":")[0], found[3]
    return None
