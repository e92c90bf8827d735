"""Find a checkout's rule files, and write okl's own into it."""

import re
from pathlib import Path

from okl.base.errors import Conflict, Invalid, TooLarge
from okl.engine.exchange.managed import GENERATED, with_block
from okl.engine.exchange.rule_export import LAYOUTS, Host
from okl.engine.exchange.values import LARGEST_IMPORT
from okl.local import git

_RULE_FILE = re.compile(
    r"(?:^|/)(?:(?:agents|claude|gemini|bugbot)\.md|\.cursorrules|\.cursor/rules/.*\.mdc|\.claude/rules/.*\.md"
    r"|\.github/copilot-instructions\.md|\.github/instructions/.*\.instructions\.md|\.learnings/[^/]*\.md)$",
    re.IGNORECASE,
)
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party)/")


def find_rule_files(root: Path) -> list[Path]:
    """A link is left out: it repeats another file, or leads out of the repository."""
    listed = git.listed_paths("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=str(root))
    found = [
        root / name for name in sorted(set(listed)) if _RULE_FILE.search(name) and not _VENDORED.search(name)
    ]
    return [path for path in found if path.is_file() and not path.is_symlink()]


def read_text(path: Path, encoding: str = "utf-8") -> str:
    try:
        with path.open("rb") as file:
            if len(content := file.read(LARGEST_IMPORT + 1)) > LARGEST_IMPORT:
                raise TooLarge(f"{path} is larger than 128 MB.")
        return content.decode(encoding)
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Invalid(f"{path} is not text in UTF-8. Save it as UTF-8 (in Excel, as CSV UTF-8).") from None


def write_block(path: Path, lines: list[str]) -> None:
    text = read_text(path) if path.exists() else ""
    try:
        mark = "\ufeff" * text.startswith("\ufeff")
        path.write_bytes((mark + with_block(text.removeprefix(mark), lines)).encode())
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None


def write_rule_files(root: Path, host: Host, files: dict[str, str]) -> None:
    """Replaces and removes only files that okl wrote."""
    folder = inside(root, LAYOUTS[host].folder)
    ours = {path for path in folder.glob(f"okl-*{LAYOUTS[host].ending}") if GENERATED in read_text(path)}
    wanted = {inside(root, name): text for name, text in files.items()}
    if taken := [path for path in wanted if path.exists() and path not in ours]:
        raise Conflict(f"{taken[0]} was not written by okl. Move it out of the way.")
    for path in ours - set(wanted):
        path.unlink()
    for path, text in wanted.items():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())


def inside(root: Path, name: str) -> Path:
    if not (path := (root / name).resolve()).is_relative_to(root.resolve()):
        raise Invalid(f"{name} is a link that leads out of the repository, so okl does not write to it.")
    return path
