"""Source files that git will not compare: those in UTF-16, and those marked `-diff` or `binary`."""

from collections.abc import Callable

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.text.languages import language_of
from okl.local.versions import Commit, Version, decoded


def made_readable(
    files: list[FileDiff], before: Commit, after: Version, as_text: Callable[[list[str]], list[FileDiff]]
) -> list[FileDiff]:
    """`as_text` has git compare some paths whatever their attributes say."""
    hidden = [
        file for file in files if file.binary and file.status != "deleted" and _may_be_source(file.path)
    ]
    contents = [(file, after.content(file.path) or b"") for file in hidden]
    marked = [file for file, content in contents if b"\0" not in content]
    paths = [path for file in marked for path in (file.path, file.old_path) if path]
    readable = {file.path: file for file in (as_text(paths) if paths else ())}
    for file, content in contents:
        if b"\0" in content and "\0" not in (text := decoded(content)):
            hunks = _hunks(before.text(file.old_path or file.path) or "", text)
            readable[file.path] = file._replace(hunks=hunks, binary=False)
    return [readable.get(file.path, file) for file in files]


def _may_be_source(path: str) -> bool:
    return language_of(path) is not None or "." not in path.rpartition("/")[2]


def _hunks(before: str, after: str) -> list[Hunk]:
    from difflib import SequenceMatcher

    old, new = split_lines(before), split_lines(after)
    return [
        Hunk(i + (j > i), k + (m > k), "", [*(f"-{t}" for t in old[i:j]), *(f"+{t}" for t in new[k:m])])
        for tag, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]
