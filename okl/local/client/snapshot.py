"""Copies of what the server last said about a repository, for when it is away."""

import os
from binascii import crc32

from okl.base.errors import Forbidden, NotFound, Unavailable
from okl.base.home import home, write_private
from okl.local.client.config import Config
from okl.local.client.http import Client

SNAPSHOT, GATE_SNAPSHOT = "briefing", "gate.json"


def snapshot_path(config: Config, name: str) -> str:
    repo = config.repo.lower()
    folder = (
        "".join(c if c.isalnum() else "-" for c in repo) + f"-{crc32(f'{config.url} {repo}'.encode()):08x}"
    )
    return os.path.join(home(), "cache", folder, name)


def read_snapshot(config: Config, name: str) -> tuple[bytes, float] | None:
    """Its content, and when the server last confirmed it."""
    stored = _read(snapshot_path(config, name))
    return stored and (stored[1], os.path.getmtime(snapshot_path(config, name)))


def snapshot_tag(config: Config, name: str) -> str | None:
    """Its ETag without the quotes, read without the content."""
    try:
        with open(snapshot_path(config, name), "rb") as file:
            return file.readline().decode().strip().removeprefix("W/").strip('"')
    except OSError:
        return None


def refresh_snapshot(client: Client, name: str, route: str) -> bytes:
    """Fetch `route?repo=...` unless its ETag is unchanged. Raises as the client does."""
    from contextlib import suppress  # every hook imports this module, and few call this

    path = snapshot_path(client.config, name)
    stored = _read(path)
    known = {"If-None-Match": stored[0]} if stored and stored[0] else {}
    try:
        status, headers, content = client.send("GET", route, None, {"repo": client.config.repo}, known)
    except (Forbidden, NotFound):
        forget_snapshots(client.config)
        raise
    if stored and status == 304:
        with suppress(OSError):
            os.utime(path)
        return stored[1]
    # A sign-in page or a proxy's answer must not replace the copy that is kept for just such a time.
    if not headers.get("content-type", "").startswith("application/"):
        raise Unavailable(f"{client.config.url} did not answer as an okl server does.")
    with suppress(OSError):  # a read-only home costs only the copy
        write_private(path, headers.get("etag", "").encode() + b"\n" + content)
    return content


def forget_snapshots(config: Config) -> None:
    """For when the server says that the repository is gone, or is no longer this token's to see."""
    from contextlib import suppress

    for name in (SNAPSHOT, GATE_SNAPSHOT):
        with suppress(OSError):  # there is none, or the home is read-only
            os.remove(snapshot_path(config, name))


def _read(path: str) -> tuple[str, bytes] | None:
    try:
        with open(path, "rb") as file:
            return file.readline().decode().strip(), file.read()
    except OSError:
        return None
