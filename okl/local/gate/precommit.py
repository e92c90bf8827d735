"""What the pre-commit framework asks a hook to check. It says so with file names and the environment."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from okl.local.gate.changes import CheckoutChange, commit_range, staged, whole_files
from okl.local.gate.pushes import Update, pushed_changes


def is_push(environment: Mapping[str, str]) -> bool:
    return "PRE_COMMIT_REMOTE_NAME" in environment


def named_changes(root: Path, paths: Sequence[str], environment: Mapping[str, str]) -> list[CheckoutChange]:
    old, new = environment.get("PRE_COMMIT_FROM_REF"), environment.get("PRE_COMMIT_TO_REF")
    if is_push(environment):  # the framework keeps git's input to itself, and names the first ref
        tip = new or environment.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
        update = Update(environment.get("PRE_COMMIT_REMOTE_BRANCH", tip), tip, old)
        return pushed_changes(root, [update], environment["PRE_COMMIT_REMOTE_NAME"])
    if old and new:
        return [commit_range(root, f"{old}..{new}")]
    change = staged(root)
    # git sets the variable for a commit's hooks. `--all-files` and `--files` name files that are not staged.
    if "GIT_INDEX_FILE" in environment or {file.path for file in change.files}.issuperset(paths):
        return [change]
    return [whole_files(root, paths)]
