"""Ask git what changed. Only plumbing commands, so that nobody's diff settings alter the answer."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from okl.base.diff import FileDiff, Hunk, parse_diff, split_lines
from okl.base.errors import Invalid, TooLarge
from okl.local import git
from okl.local.gate.unreadable import made_readable
from okl.local.versions import Commit, StagingArea, Version, WorkingTree, decoded

LARGEST_DIFF = 200_000_000
_PATCH = ("--patch", "--unified=0", "--find-renames", "-l5000", "--full-index")
_MARK_AS_NEW = ("--literal-pathspecs", "add", "-N", "--pathspec-from-file=-", "--pathspec-file-nul")


class CheckoutChange(NamedTuple):
    files: list[FileDiff]
    after: Version
    bases: tuple[str, ...] = ()  # what it builds on
    ref: str | None = None  # of a push
    known: tuple[str, ...] = ()  # for rev-list: the commits whose code the team has already
    given: bool = False  # as a diff, so that `after` may be some other version
    audit: bool = False  # no change at all, but files as they stand
    notice: str | None = None

    @property
    def tip(self) -> str:
        return self.after.revision if isinstance(self.after, Commit) else "HEAD"

    def contents(self, files: list[FileDiff]) -> dict[str, str]:
        """The whole new text of these files, where the checkout has it."""
        names = {file.path: file.blob or self._name_of(file.path) for file in files}
        on_disk, blobs = isinstance(self.after, WorkingTree), {}
        if not on_disk or (self.given and self.in_checkout()):
            blobs = git.read_blobs(names.values(), self.after.root)
        texts = {path: decoded(blobs[name]) for path, name in names.items() if name in blobs}
        unread = (file.path for file in files if on_disk and file.path not in texts)
        return texts | {path: text for path in unread if (text := self.after.text(path)) is not None}

    def _name_of(self, path: str) -> str:
        """For a file that was only renamed, whose diff names no object."""
        return f"{self.tip}:{path}" if isinstance(self.after, Commit) else f":0:{path}"

    def in_checkout(self) -> bool:
        return not self.given or (self.after.root / ".git").exists()

    def is_partly_in(self, branch: str) -> bool:
        root = self.after.root
        fork = git.ask("merge-base", branch, self.tip, cwd=root)
        return bool(fork and git.run("rev-list", "-1", fork, "--not", *self.bases, "--", cwd=root))

    def paths_on_branch(self) -> list[str]:
        """All that has changed since the branch left the default branch, excluded files too."""
        root, tip = self.after.root, self.tip
        base = default_branch(root) if self.in_checkout() else None
        fork = base and git.ask("merge-base", base, tip, cwd=root)
        earlier = (
            git.listed_paths("diff-tree", "-r", "--name-only", "-z", fork, tip, cwd=root) if fork else []
        )
        return [file.path for file in self.files] + earlier


def default_branch(root: Path) -> str | None:
    """The full name of the ref that follows the remote's default branch, or else of the local one."""
    return next(iter(git.default_branches(root)), None)


def read_diff(diff: bytes) -> list[FileDiff]:
    if len(diff) > LARGEST_DIFF:
        raise TooLarge(f"The diff is too large to check: the limit is {LARGEST_DIFF // 1_000_000} MB.")
    return parse_diff(diff.decode(errors="replace"))


def given_diff(root: Path, diff: bytes) -> CheckoutChange:
    """The engine uses a working file only if it agrees with the diff."""
    return CheckoutChange(read_diff(diff), WorkingTree(root), given=True)


def staged(root: Path) -> CheckoutChange:
    return _uncommitted(StagingArea(root), git.commit_of("HEAD", root), "--cached")


def whole_files(root: Path, paths: Iterable[str]) -> CheckoutChange:
    """As if every line of them were new."""
    tree = WorkingTree(root)
    texts = ((path, tree.text(path)) for path in paths if not (root / path).is_symlink())
    files = [
        FileDiff(path, [Hunk(0, 1, "", [f"+{line}" for line in split_lines(text)])], "added")
        for path, text in texts
        if text and "\0" not in text
    ]
    return CheckoutChange(files, tree, audit=True)


def working_tree(root: Path, base: str | None = None) -> CheckoutChange:
    """All that is not committed, new files too; with a base, all since the branch left it."""
    import shutil
    import tempfile

    since = (
        git.run("merge-base", _commit(base, root), "HEAD", cwd=root) if base else git.commit_of("HEAD", root)
    )
    with tempfile.TemporaryDirectory() as folder:
        # In a copy of the index, new files can be marked for the diff without staging them for the user.
        index, scratch = git.own_path("index", root), {"GIT_INDEX_FILE": f"{folder}/index"}
        if index.exists():
            shutil.copy2(index, scratch["GIT_INDEX_FILE"])
        untracked = git.listed_paths("ls-files", "--others", "--exclude-standard", "-z", cwd=root)
        if new := [path for path in untracked if not path.endswith("/")]:  # a folder is another repository
            git.run_bytes(*_MARK_AS_NEW, cwd=root, env=scratch, stdin=os.fsencode("\0".join(new)))
        return _uncommitted(WorkingTree(root), since, env=scratch)


def _uncommitted(
    after: Version, since: str | None, *options: str, env: dict[str, str] | None = None
) -> CheckoutChange:
    """During a merge, the other side's lines are not new."""
    bases = tuple(filter(None, (since, git.commit_of("MERGE_HEAD", after.root))))
    diffs = (
        _compared(("diff-index", *options, *_PATCH, base), base, after, env=env)
        for base in bases or [_empty_tree(after.root)]
    )
    return CheckoutChange(_new_to_all(diffs), after, bases)


def commit_range(root: Path, revisions: str) -> CheckoutChange:
    """What the commits in `BASE..TIP` add."""
    base, dots, tip = revisions.replace("...", "..").partition("..")
    if not dots:
        raise Invalid(f"Give a range, such as {revisions}..HEAD, or use --base or --diff.")
    base, tip = _commit(base or "HEAD", root), _commit(tip or "HEAD", root)
    bases = branch_points(root, tip, [base])
    if bases == []:
        raise Invalid(f"The two ends of {revisions} share no history. In a shallow clone, fetch more of it.")
    files = added_to_all(root, bases, tip) if bases else []
    return CheckoutChange(files, Commit(root, tip), (base, *(bases or ())))


def branch_points(root: Path, tip: str, known: Iterable[str]) -> list[str] | None:
    """The latest known commits that the tip's own commits build on. None if it has none of its own."""
    listed = git.run(
        "rev-list", "--boundary", "--ignore-missing", tip, "--not", *known, "--", cwd=root
    ).split()
    points = [commit[1:] for commit in listed if commit.startswith("-")]
    if len(points) > 1:
        return git.run("merge-base", "--independent", *points, cwd=root).split()
    return points if listed else None


def added_to_all(root: Path, bases: list[str], tip: str) -> list[FileDiff]:
    """The change that is new to every base, so that lines merged in from one of them are nobody's fault."""
    command, tree = ("diff-tree", "-r", *_PATCH), f"{tip}^{{tree}}"
    return _new_to_all(
        _compared((*command, base, tree), base, Commit(root, tip)) for base in bases or [_empty_tree(root)]
    )


def changed_since(base: str, after: Commit, paths: Iterable[str]) -> list[FileDiff]:
    command = ("diff-tree", "-r", *_PATCH, base, f"{after.revision}^{{tree}}")
    return _compared(command, base, after, list(paths))


def renames_by(root: Path, commit: str) -> list[FileDiff]:
    """The files that a commit added or renamed, without their lines."""
    options = ("-r", "-z", "--name-status", "--find-renames", "-l5000", "--diff-filter=AR")
    listed = git.ask("diff-tree", *options, f"{commit}^", commit, cwd=root) or ""
    fields, files = iter(listed.split("\0")[:-1]), []
    for status in fields:
        old = next(fields) if status.startswith("R") else None
        files.append(FileDiff(next(fields), [], "renamed" if old else "added", old))
    return files


def _new_to_all(diffs: Iterator[list[FileDiff]]) -> list[FileDiff]:
    files = next(diffs)
    for other in diffs:
        added = {file.path: {number for number, _ in file.added()} for file in other}
        files = [_keeping(file, added[file.path]) for file in files if file.path in added]
    return files


def _compared(
    command: tuple[str, ...],
    base: str,
    after: Version,
    paths: Iterable[str] = (),
    env: dict[str, str] | None = None,
) -> list[FileDiff]:
    def diff(*more: str) -> list[FileDiff]:
        return read_diff(git.run_bytes("--literal-pathspecs", *command, *more, cwd=after.root, env=env))

    files, before = diff("--", *paths), Commit(after.root, base)
    return made_readable(files, before, after, lambda hidden: diff("--text", "--", *hidden))


def _keeping(file: FileDiff, added: set[int]) -> FileDiff:
    """The file's diff with its other added lines turned into context."""
    hunks = []
    for hunk in file.hunks:
        lines, number = [], hunk.new_start
        for line in hunk.lines:
            lines.append(f" {line[1:]}" if line[0] == "+" and number not in added else line)
            number += line[0] != "-"
        hunks.append(hunk._replace(lines=lines))
    return file._replace(hunks=hunks)


def _commit(revision: str, root: Path) -> str:
    if commit := git.commit_of(revision, root):
        return commit
    raise Invalid(f"This repository has no commit {revision!r}. Fetch it, or check the spelling.")


def _empty_tree(root: Path) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin", cwd=root)
