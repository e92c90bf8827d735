"""Read unified diffs: git's, `diff -u`'s, and the header-less fragments that GitHub sends."""

import codecs
import re
from typing import Literal, NamedTuple

from okl.base.errors import Invalid

Status = Literal["added", "modified", "deleted", "renamed", "copied"]

_HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_QUOTED = re.compile(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*+"')
_PLAIN_BINARY = re.compile(r"Binary files (.{1,4096}) and (.{1,4096}) differ")
_HINTS = {"\x1b[": " It has colour codes: use --no-color.", "\0": " If it is UTF-16, save it as UTF-8."}
_NO_FILE = "/dev/null"


class Hunk(NamedTuple):
    """`lines` keep their `+`, `-` or space. `truncated` says that the header promised more of them."""

    old_start: int
    new_start: int
    heading: str
    lines: list[str]
    truncated: bool = False

    def added(self) -> list[tuple[int, str]]:
        """Each added line, with its number in the new file."""
        return self._changed("+", "-", self.new_start)

    def removed(self) -> list[tuple[int, str]]:
        """Each removed line, with its number in the old file."""
        return self._changed("-", "+", self.old_start)

    def new_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "-"]

    def old_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] != "+"]

    def _changed(self, mark: str, other: str, start: int) -> list[tuple[int, str]]:
        side = (line for line in self.lines if line[0] != other)
        return [(number, line[1:]) for number, line in enumerate(side, start) if line[0] == mark]


class FileDiff(NamedTuple):
    """One file's change. A deleted file's `path` is its old one; `blob` and `mode` are the new content's."""

    path: str
    hunks: list[Hunk]
    status: Status = "modified"
    old_path: str | None = None  # of a renamed or copied file
    binary: bool = False
    blob: str | None = None
    mode: str | None = None

    def added(self) -> list[tuple[int, str]]:
        return [line for hunk in self.hunks for line in hunk.added()]

    def removed(self) -> list[tuple[int, str]]:
        return [line for hunk in self.hunks for line in hunk.removed()]


def split_lines(text: str) -> list[str]:
    """Lines as git counts them: only a line feed ends one. A carriage return before it is dropped."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def patched(text: str, hunks: list[Hunk]) -> str | None:
    """None unless each hunk has old lines, and they stand where it says."""
    lines = split_lines(text)
    for hunk in reversed(hunks):
        old, start = hunk.old_lines(), hunk.old_start - 1
        if not old or lines[start : start + len(old)] != old:
            return None
        lines[start : start + len(old)] = hunk.new_lines()
    return "".join(f"{line}\n" for line in lines)


def parse_diff(text: str) -> list[FileDiff]:
    """Every file of a diff. Prose around it, such as a commit message, is skipped."""
    lines, files, at = split_lines(text), [], 0
    if len(lines) == 1 and "\r@@ -" in text:
        raise Invalid("The diff's lines end in carriage returns alone. Save it with LF or CRLF line endings.")
    while at < len(lines):
        line = lines[at]
        if line.startswith("diff --git ") or _names_files(lines, at):
            file, at = _read_file(lines, at)
            files.append(file)
            continue
        if line.startswith(("diff --cc ", "diff --combined ")):
            raise Invalid(f"Line {at + 1} starts a merge's combined diff. Compare with one parent instead.")
        if line.startswith("@@ -"):
            raise Invalid(f"Line {at + 1} of the diff starts a hunk, but no file header comes before it.")
        if binary := _PLAIN_BINARY.fullmatch(line):
            files.append(FileDiff(_without_prefix(binary[1], binary[2]), [], binary=True))
        at += 1
    if not files and text.strip("\ufeff \t\r\n"):
        hint = next((hint for sign, hint in _HINTS.items() if sign in text), "")
        raise Invalid(f"This is not a unified diff: it has no `diff --git` or `---` and `+++` lines.{hint}")
    return files


def parse_hunks(patch: str) -> list[Hunk]:
    """GitHub's `patch` or `diff_hunk`: hunks with no file header, of which the last may stop early."""
    lines = split_lines(patch)
    hunks, at = _read_hunks(lines, 0)
    if any(lines[at:]):
        raise Invalid(f"Line {at + 1} of the patch is not part of a hunk.")
    return hunks


def _names_files(lines: list[str], at: int) -> bool:
    return lines[at].startswith("--- ") and at + 1 < len(lines) and lines[at + 1].startswith("+++ ")


def _read_file(lines: list[str], at: int) -> tuple[FileDiff, int]:
    file = FileDiff("", [])
    if lines[at].startswith("diff --git "):
        file = FileDiff(_path_in_git_header(lines[at].removeprefix("diff --git ")), [])
        at += 1
        while at < len(lines) and (described := _with_git_header(file, lines[at])):
            file, at = described, at + 1
    if at < len(lines) and _names_files(lines, at):
        old, new = (_unquote(line[4:].rstrip(" ").partition("\t")[0]) for line in lines[at : at + 2])
        status: Status = "added" if old == _NO_FILE else "deleted" if new == _NO_FILE else file.status
        file, at = file._replace(path=file.path or _without_prefix(old, new), status=status), at + 2
    if not file.path:
        raise Invalid(f"The file header that ends on line {at} of the diff names no file.")
    hunks, at = _read_hunks(lines, at)
    return file._replace(hunks=hunks), at


def _with_git_header(file: FileDiff, line: str) -> FileDiff | None:
    """Apply one of git's extended header lines, or return None if this is not one."""
    match line.split(" ", 2):
        case ["index", blobs, *mode]:
            return file._replace(blob=blobs.partition("..")[2], mode=mode[0] if mode else file.mode)
        case ["new", "file", mode_words]:
            return file._replace(status="added", mode=mode_words.removeprefix("mode "))
        case ["new", "mode", new_mode]:
            return file._replace(mode=new_mode)
        case ["deleted", "file", _]:
            return file._replace(status="deleted")
        case ["rename" | "copy" as how, "from", name]:
            return file._replace(old_path=_unquote(name), status="renamed" if how == "rename" else "copied")
        case ["rename" | "copy", "to", name]:
            return file._replace(path=_unquote(name))
        case ["Binary", "files", _] | ["GIT", "binary", "patch"]:
            return file._replace(binary=True)
        case ["old", "mode", _] | ["similarity" | "dissimilarity", "index", _]:
            return file
    return None


def _path_in_git_header(names: str) -> str:
    """Names may hold spaces, but unless the file moved they are the same name twice."""
    middle = len(names) // 2
    old, new = _unquote(names[:middle]), _unquote(names[middle + 1 :])
    same = old == new or ("/" in old and old.partition("/")[2] == new.partition("/")[2])
    return _without_prefix(old, new) if same else ""


def _without_prefix(old: str, new: str) -> str:
    if _NO_FILE in (old, new):
        return old.removeprefix("a/") if new == _NO_FILE else new.removeprefix("b/")
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    prefixed = old_top != new_top and new_rest and (old_rest == new_rest or (old_top, new_top) == ("a", "b"))
    return new_rest if prefixed else new.removeprefix("./")


def _unquote(name: str) -> str:
    if not _QUOTED.fullmatch(name):
        return name
    escaped = name[1:-1].encode(errors="replace")
    return codecs.decode(escaped, "unicode_escape").encode("latin-1").decode(errors="replace")


def _read_hunks(lines: list[str], at: int) -> tuple[list[Hunk], int]:
    hunks = []
    while at < len(lines) and lines[at].startswith("@@"):
        header = _HUNK_HEADER.match(lines[at])
        if not header:
            raise Invalid(f"Line {at + 1} of the diff is not a hunk header such as `@@ -1,3 +1,4 @@`.")
        body, truncated, at = _read_body(lines, at + 1, int(header[2] or 1), int(header[4] or 1))
        hunks.append(Hunk(int(header[1]), int(header[3]), header[5], body, truncated))
    return hunks, at


def _read_body(lines: list[str], start: int, old_left: int, new_left: int) -> tuple[list[str], bool, int]:
    """Read on past a header that counts too few lines, so that no added line goes unseen."""
    body, end = [], len(lines)
    for at in range(start, end):
        line = lines[at]
        mark = line[:1]
        if mark == "+":
            new_left -= 1
        elif mark == "-" and not _ends_hunk(lines, at, old_left, new_left):
            old_left -= 1
        elif mark == " " or (not mark and old_left > 0 and new_left > 0):  # editors strip a lone space
            old_left, new_left = old_left - 1, new_left - 1
        elif mark == "\\":
            continue
        else:
            end = at
            break
        body.append(line or " ")
    return body, old_left > 0 or new_left > 0, end


def _ends_hunk(lines: list[str], at: int, old_left: int, new_left: int) -> bool:
    """Whether this line of dashes is a mail signature or the next file's header, not a removed line."""
    if old_left <= 0 and lines[at].rstrip() == "--":
        return True
    if not _names_files(lines, at):
        return False
    hunk_follows = at + 2 < len(lines) and lines[at + 2].startswith("@@ -")
    return old_left <= 0 or new_left <= 0 or (hunk_follows and (old_left, new_left) != (1, 1))
