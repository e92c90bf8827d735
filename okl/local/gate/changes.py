"""Ask git what changed. Only plumbing commands, so that nobody's diff settings alter the answer."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from okl.base.diff import FileDiff, parse_diff
from okl.base.errors import Invalid, TooLarge
from okl.base.text.languages import language_of
from okl.local import git
from okl.local.versions import Commit, StagingArea, Version, WorkingTree

LARGEST_DIFF = 200_000_000
_PATCH = ("--patch", "--unified=0", "--find-renames", "-l5000", "--full-index")
_MARK_AS_NEW = ("--literal-pathspecs", "add", "-N", "--pathspec-from-file=-", "--pathspec-file-nul")
_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class CheckoutChange(NamedTuple):
    files: list[FileDiff]
    after: Version
    settings_from: Version
    ref: str | None = None  # of a push
    given: bool = False  # as a diff, so that `after` may be some other version
    notice: str | None = None

    def contents(self, files: list[FileDiff]) -> dict[str, str]:
        """The whole new text of these files, where the checkout has it."""
        on_disk, blobs = isinstance(self.after, WorkingTree), {}
        if not on_disk or (self.given and self._in_checkout()):
            blobs = git.read_blobs((file.blob for file in files if file.blob), self.after.root)
        texts = {file.path: blobs[file.blob].decode(errors="replace") for file in files if file.blob in blobs}
        unread = (file.path for file in files if on_disk and file.path not in texts)
        return texts | {path: text for path in unread if (text := self.after.text(path)) is not None}

    def _in_checkout(self) -> bool:
        return (self.after.root / ".git").exists()

    def paths_on_branch(self) -> list[str]:
        """All that has changed since the branch left the default branch, excluded files too."""
        root = self.after.root
        tip = self.after.revision if isinstance(self.after, Commit) else "HEAD"
        base = default_branch(root) if not self.given or self._in_checkout() else None
        fork = base and git.ask("merge-base", base, tip, cwd=root)
        earlier = (
            git.listed_paths("diff-tree", "-r", "--name-only", "-z", fork, tip, cwd=root) if fork else []
        )
        return [file.path for file in self.files] + earlier


def default_branch(root: Path) -> str | None:
    """The full name of the ref that follows the remote's default branch, or else of the local one."""
    places = ("refs/remotes/upstream", "refs/remotes/origin", "refs/heads")
    names = [f"{place}/{branch}" for place in places for branch in _DEFAULT_BRANCHES]
    listed = git.run("for-each-ref", "--format=%(refname) %(symref)", *names, cwd=root)
    known = {line.split()[0]: line.split()[-1] for line in listed.splitlines()}
    return next((known[name] for name in names if name in known), None)


def read_diff(diff: bytes) -> list[FileDiff]:
    if len(diff) > LARGEST_DIFF:
        raise TooLarge(f"The diff is too large to check: the limit is {LARGEST_DIFF // 1_000_000} MB.")
    return parse_diff(diff.decode(errors="replace"))


def given_diff(root: Path, diff: bytes) -> CheckoutChange:
    """The engine uses a working file only if it agrees with the diff."""
    return CheckoutChange(read_diff(diff), WorkingTree(root), WorkingTree(root), given=True)


def staged(root: Path) -> CheckoutChange:
    return CheckoutChange(_uncommitted(root, _head(root), "--cached"), StagingArea(root), StagingArea(root))


def working_tree(root: Path, base: str | None = None) -> CheckoutChange:
    """All that is not committed, new files too; with a base, all since the branch left it."""
    import shutil
    import tempfile

    since = git.run("merge-base", _commit(base, root), "HEAD", cwd=root) if base else _head(root)
    with tempfile.TemporaryDirectory() as folder:
        # In a copy of the index, new files can be marked for the diff without staging them for the user.
        index, scratch = git.own_path("index", root), {"GIT_INDEX_FILE": f"{folder}/index"}
        if index.exists():
            shutil.copy2(index, scratch["GIT_INDEX_FILE"])
        untracked = git.listed_paths("ls-files", "--others", "--exclude-standard", "-z", cwd=root)
        if new := [path for path in untracked if not path.endswith("/")]:  # a folder is another repository
            git.run_bytes(*_MARK_AS_NEW, cwd=root, env=scratch, stdin=os.fsencode("\0".join(new)))
        return CheckoutChange(_uncommitted(root, since, env=scratch), WorkingTree(root), WorkingTree(root))


def _uncommitted(root: Path, since: str, *options: str, env: dict[str, str] | None = None) -> list[FileDiff]:
    """During a merge, the other side's lines are not new."""
    return _new_to_all(
        read_diff(git.run_bytes("diff-index", *options, *_PATCH, base, "--", cwd=root, env=env))
        for base in (since, git.commit_of("MERGE_HEAD", root))
        if base
    )


def commit_range(root: Path, revisions: str) -> CheckoutChange:
    """What the commits in `BASE..TIP` add. The settings are the base's, so a branch cannot loosen them."""
    base, dots, tip = revisions.replace("...", "..").partition("..")
    if not dots:
        raise Invalid(f"Give a range, such as {revisions}..HEAD, or use --base or --diff.")
    base, tip = _commit(base or "HEAD", root), _commit(tip or "HEAD", root)
    bases = branch_points(root, tip, [base])
    if bases == []:
        raise Invalid(f"The two ends of {revisions} share no history. In a shallow clone, fetch more of it.")
    return CheckoutChange(
        added_to_all(root, bases, tip) if bases else [], Commit(root, tip), Commit(root, base)
    )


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
    return _new_to_all(_between(root, base, f"{tip}^{{tree}}") for base in bases or [_empty_tree(root)])


def _new_to_all(diffs: Iterator[list[FileDiff]]) -> list[FileDiff]:
    files = next(diffs)
    for other in diffs:
        added = {file.path: {number for number, _ in file.added()} for file in other}
        files = [_keeping(file, added[file.path]) for file in files if file.path in added]
    return files


def _between(root: Path, base: str, tip: str) -> list[FileDiff]:
    command = ("--literal-pathspecs", "diff-tree", "-r", *_PATCH, base, tip)
    files = read_diff(git.run_bytes(*command, "--", cwd=root))
    hidden = [file for file in files if file.binary and language_of(file.path)]
    if not (hidden and any(file.path.rpartition("/")[2] == ".gitattributes" for file in files)):
        return files
    # A change must not hide its own code by marking it as binary.
    paths = [path for file in hidden for path in (file.path, file.old_path) if path]
    forced = read_diff(git.run_bytes(*command, "--text", "--", *paths, cwd=root))
    texts = {file.path: file for file in forced if not any("\0" in text for _, text in file.added())}
    return [texts.get(file.path, file) for file in files]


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


def _head(root: Path) -> str:
    return git.commit_of("HEAD", root) or _empty_tree(root)


def _empty_tree(root: Path) -> str:
    return git.run("hash-object", "-t", "tree", "--stdin", cwd=root)
