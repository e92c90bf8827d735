"""Find a checkout's rule files, and write okl's own into it."""

from pathlib import Path

from okl.base.errors import Conflict, Invalid, TooLarge
from okl.engine.exchange.decoding import text_of
from okl.engine.exchange.locations import included_files, is_rule_file
from okl.engine.exchange.managed import GENERATED, with_block
from okl.engine.exchange.rule_export import LAYOUTS, Host
from okl.engine.exchange.values import LARGEST_IMPORT, File
from okl.local import git
from okl.local.links import path_to_write


def find_rule_files(root: Path) -> list[Path]:
    """A link is left out: it repeats another file, or leads out of the repository."""
    found = [root / name for name in git.checkout_files(root) if is_rule_file(name)]
    return [path for path in found if path.is_file() and not path.is_symlink()]


def file_to_import(path: Path, root: Path | None) -> File:
    """A file from elsewhere gets a name of its own, so that it does not stand in for the checkout's."""
    text, full = text_of(str(path), _read_bytes(path)), path.parent.resolve() / path.name
    if root is None or not full.is_relative_to(top := root.resolve()):
        is_namesake = root is not None and (root / path.name).exists()
        return File(f"../{full.parent.name}/{path.name}" if is_namesake else path.name, text)

    def load(name: str) -> str | None:
        other = (top / name).resolve()
        return text_of(name, _read_bytes(other)) if other.is_relative_to(top) and other.is_file() else None

    name = full.relative_to(top).as_posix()
    return File(name, text, included_files(name, text, load) if is_rule_file(name) else {}, in_checkout=True)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """For a file that okl writes back, and so must not convert."""
    try:
        return _read_bytes(path).decode(encoding)
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not text in UTF-8. Save it as UTF-8.") from None


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_IMPORT + 1)
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > LARGEST_IMPORT:
        raise TooLarge(f"{path} is larger than 128 MB.")
    return content


def write_block(path: Path, lines: list[str]) -> None:
    text = read_text(path) if path.exists() else ""
    try:
        mark = "\ufeff" * text.startswith("\ufeff")
        path.write_bytes((mark + with_block(text.removeprefix(mark), lines)).encode())
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None


def write_rule_files(root: Path, host: Host, files: dict[str, str]) -> None:
    """Replaces and removes only files that okl wrote."""
    folder = path_to_write(root, LAYOUTS[host].folder)
    ours = {path for path in folder.glob(f"okl-*{LAYOUTS[host].ending}") if GENERATED in read_text(path)}
    wanted = {path_to_write(root, name): text for name, text in files.items()}
    if taken := [path for path in wanted if path.exists() and path not in ours]:
        raise Conflict(f"{taken[0]} was not written by okl. Move it out of the way.")
    for path in ours - set(wanted):
        path.unlink()
    for path, text in wanted.items():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
