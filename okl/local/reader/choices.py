"""Which reader the user has agreed to, for each repository."""

from pathlib import Path
from urllib.parse import quote

from okl.base.home import home, write_private


def chosen_reader(repo: str) -> str | None:
    return path.read_text(errors="replace") if (path := _path(repo)).is_file() else None


def remember_reader(repo: str, name: str) -> None:
    write_private(str(_path(repo)), name.encode())


def _path(repo: str) -> Path:
    return Path(home(), "readers", quote(repo.lower(), safe=""))
