"""What a pull request's author changed between two commits, without what a rebase or merge brought in.

Each commit is compared with its own merge base, and then the two patches with each other.
"""

from collections import Counter

from msgspec import Struct

from okl.base.diff import FileDiff, parse_hunks
from okl.base.text.sanitise import clean_code

MOST_COMPARED_FILES = 300


class ComparedFile(Struct):
    filename: str
    sha: str | None = None
    status: str = "modified"
    changes: int = 0
    patch: str | None = None


class CommitRef(Struct):
    sha: str


class CommitComparison(Struct):
    """GitHub's answer to `compare/BASE...HEAD`."""

    merge_base_commit: CommitRef
    files: list[ComparedFile] = []


class ChangedFile(Struct, frozen=True):
    path: str
    removed: list[str]
    added: list[str]


class CiFix(Struct, frozen=True):
    """`touched` are the paths that the pull request had changed when it failed."""

    touched: list[str]
    changes: list[ChangedFile]
    rebased: bool = False

    @property
    def difference(self) -> str:
        return "changed" if self.changes else "rebased" if self.rebased else "unchanged"


def fix_between(failed: CommitComparison, passed: CommitComparison) -> CiFix | None:
    """None when GitHub left files out."""
    if max(len(failed.files), len(passed.files)) >= MOST_COMPARED_FILES:
        return None
    rebased = failed.merge_base_commit.sha != passed.merge_base_commit.sha
    before, after = ({file.filename: file for file in side.files} for side in (failed, passed))
    changes = (_change(path, before.get(path), after.get(path), rebased) for path in sorted(before | after))
    return CiFix([clean_code(path) for path in before], [change for change in changes if change], rebased)


def _change(
    path: str, old: ComparedFile | None, new: ComparedFile | None, rebased: bool
) -> ChangedFile | None:
    (old_removed, old_added), (new_removed, new_added) = _lines(old), _lines(new)
    removed = _minus(old_added, new_added) + _minus(new_removed, old_removed)
    added = _minus(new_added, old_added) + _minus(old_removed, new_removed)
    if old and new and not removed and not added:
        # A rebase changes a file's content without the author's help, but not the size of their patch.
        untouched = old.changes == new.changes and (rebased or old.sha == new.sha)
        if untouched:
            return None
    return ChangedFile(clean_code(path), removed, added)


def _lines(file: ComparedFile | None) -> tuple[list[str], list[str]]:
    diff = FileDiff("", parse_hunks(file.patch) if file and file.patch else [])
    return [text for _, text in diff.removed()], [text for _, text in diff.added()]


def _minus(lines: list[str], others: list[str]) -> list[str]:
    spare = Counter(others)
    kept = []
    for line in lines:
        spare[line] -= 1
        if spare[line] < 0:
            kept.append(line)
    return kept
