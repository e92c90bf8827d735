"""What an agent's checkout looks like right now."""

import os

_LONGEST_DIFF = 100_000
_MOST_PATHS = 100


def current_branch(root: str | None) -> str | None:
    """Read from git's files, which takes a thousandth of the time of asking git."""
    if root is None:
        return None
    folder = os.path.join(root, ".git")
    if os.path.isfile(folder):  # a worktree or a submodule
        folder = os.path.join(root, _first_line(folder).removeprefix("gitdir: "))
    _, _, branch = _first_line(os.path.join(folder, "HEAD")).partition("ref: refs/heads/")
    if branch == ".invalid":  # the refs are in a reftable
        from okl.local import git

        return git.ask("branch", "--show-current", cwd=root) or None
    return branch or None


def inside(root: str, path: str) -> str | None:
    """The path as git names it, or None for one outside the checkout."""
    prefix, real = os.path.join(os.path.realpath(root), ""), os.path.realpath(path)
    return real.removeprefix(prefix).replace(os.sep, "/") if real.startswith(prefix) else None


def work_in_progress(root: str) -> dict[str, object]:
    """The uncommitted changes as a briefing request. Empty if there are none."""
    from okl.local import git

    def ask(*args: str) -> str:
        return git.ask("--no-optional-locks", *args, cwd=root) or ""

    entries = ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all").split("\0")[:-1]
    paths = [_text(entry[3:]) for entry in entries if "D" not in entry[:2]][:_MOST_PATHS]
    if not paths:
        return {}
    diff = ask("diff-index", "-p", "-U0", "--diff-filter=d", "HEAD", "--")
    if len(diff) > _LONGEST_DIFF:
        diff = diff[: diff.rfind("\n+", 0, _LONGEST_DIFF) + 1]
    return {"paths": paths, "diff": _text(diff)}


def _text(output: str) -> str:
    return os.fsencode(output).decode(errors="replace")


def _first_line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline().strip()
    except OSError:
        return ""
