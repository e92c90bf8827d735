"""Small helpers over the git command. Standard library only: hooks import this."""

import os
import subprocess
from collections.abc import Iterable

from okl.base.errors import Invalid, Unavailable

TYPE_CHECKING = False  # importing typing would slow every hook
if TYPE_CHECKING:
    from pathlib import Path

Folder = str | os.PathLike[str] | None
_DEFAULT_BRANCHES = ("HEAD", "main", "master", "trunk", "develop")


class GitError(Invalid):
    """git ran, and refused."""


def run_bytes(
    *args: str,
    cwd: Folder = None,
    stdin: bytes = b"",
    timeout: float | None = None,
    env: dict[str, str] | None = None,
) -> bytes:
    """`env` adds to the environment."""
    try:
        done = subprocess.run(
            ["git", *args],
            cwd=cwd,
            env=env and os.environ | env,
            input=stdin,
            capture_output=True,
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"Could not run git: {error}") from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"
        raise GitError(f"git failed: {reason}")
    return done.stdout


def run(*args: str, cwd: Folder = None, timeout: float | None = None) -> str:
    """What git printed, without the last line feed."""
    return os.fsdecode(run_bytes(*args, cwd=cwd, timeout=timeout)).removesuffix("\n")


def ask(*args: str, cwd: Folder = None, timeout: float | None = None) -> str | None:
    """Like `run`, for questions to which git answers no by failing."""
    try:
        return run(*args, cwd=cwd, timeout=timeout)
    except GitError:
        return None


def root(cwd: Folder = None) -> "Path":
    """The top of the checkout."""
    return _located("--show-toplevel", cwd=cwd)


def hooks_folder(cwd: Folder = None) -> "Path":
    """Honours `core.hooksPath`, and is shared by all worktrees."""
    return own_path("hooks", cwd)


def own_path(name: str, cwd: Folder = None) -> "Path":
    """Where git keeps one of its own files, such as `index`."""
    return _located("--git-path", name, cwd=cwd)


def common_folder(cwd: Folder = None) -> "Path":
    """The `.git` folder that all worktrees share."""
    return _located("--git-common-dir", cwd=cwd)


def _located(*question: str, cwd: Folder) -> "Path":
    from pathlib import Path  # a prompt hook would pay for this on every run

    return Path(run("rev-parse", "--path-format=absolute", *question, cwd=cwd))


def keep_out_of_commits(name: str, root: Folder) -> None:
    """For a file of the user's own, so no tracked file changes."""
    excluded, line = own_path("info/exclude", root), os.fsencode(f"\n/{name}\n")
    if ask("check-ignore", "--quiet", "--no-index", "--", name, cwd=root) is None:
        excluded.parent.mkdir(exist_ok=True)
        with excluded.open("ab") as file:
            file.write(line)


def commit_of(revision: str, cwd: Folder = None) -> str | None:
    """The commit that a branch, tag or id stands for, if this repository has it."""
    return ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", cwd=cwd)


def default_branches(cwd: Folder = None) -> list[str]:
    """The full name of the ref that follows the remote's default branch, then that of the local one."""
    places = ("refs/remotes/upstream", "refs/remotes/origin", "refs/heads")
    names = [f"{place}/{branch}" for place in places for branch in _DEFAULT_BRANCHES]
    listed = run("for-each-ref", "--format=%(refname) %(symref)", "refs/heads", *names, cwd=cwd)
    known = {line.split()[0]: line.split()[-1] for line in listed.splitlines()}
    found = [known[name] for name in names if name in known]
    if not found:
        return []
    first, own = found[0], next((ref for ref in found if ref.startswith("refs/remotes/origin/")), found[0])
    # A team that keeps its own version of someone's project has okl's files only on its own remote.
    if first != own and not _has_okl(first, cwd) and _has_okl(own, cwd):
        first = own
    local = f"refs/heads/{first.split('/', 3)[-1]}"
    return [first, local] if local in known and local != first else [first]


def _has_okl(ref: str, cwd: Folder) -> bool:
    return ask("cat-file", "-e", f"{ref}:.okl", cwd=cwd) is not None


def listed_paths(*args: str, cwd: Folder = None) -> list[str]:
    """The entries that a command given `-z` prints."""
    return run(*args, cwd=cwd).split("\0")[:-1]


def checkout_files(root: Folder) -> list[str]:
    """Tracked or not, but not ignored."""
    return sorted(set(listed_paths("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)))


def read_blobs(names: Iterable[str], cwd: Folder = None) -> dict[str, bytes]:
    """Contents by object id or `revision:path`, in one call. What git does not have is left out."""
    wanted = [name for name in dict.fromkeys(names) if "\n" not in name]
    if not wanted:
        return {}
    output = run_bytes("cat-file", "--batch", cwd=cwd, stdin=os.fsencode("\n".join(wanted) + "\n"))
    blobs, at = {}, 0
    for name in wanted:
        end = output.index(b"\n", at)
        header, at = output[at:end].split(), end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if header[1] == b"blob":
                blobs[name] = output[at : at + size]
            at += size + 1
    return blobs
