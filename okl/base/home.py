"""The folder for data, secrets and the client's cache. Hooks import this, so it avoids pathlib."""

import os


def home() -> str:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return os.path.abspath(os.path.expanduser(os.environ.get("OKL_HOME") or os.path.join(data, "okl")))


def write_private(path: str, content: bytes) -> None:
    """Replace a file in one step, readable by its owner only."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(content)
    os.replace(temporary, path)
