"""Whether this user has asked for pushes to be reviewed, and by which reader.

It is kept in their home, because a committed file must not be able to send their code anywhere.
"""

import os
from contextlib import suppress

from okl.base.home import home, write_private


def push_reader(repo: str) -> str | None:
    with suppress(OSError, ValueError), open(_path(repo)) as file:
        return file.read()
    return None


def review_pushes(repo: str, reader: str | None) -> None:
    if reader:
        write_private(_path(repo), reader.encode())
    else:
        with suppress(FileNotFoundError):
            os.remove(_path(repo))


def _path(repo: str) -> str:
    return os.path.join(home(), "reviewed-pushes", repo.lower().encode(errors="replace").hex())
