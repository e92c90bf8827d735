"""What a push would add to the remote, from the lines that git gives a pre-push hook."""

import re
from pathlib import Path
from typing import NamedTuple

from okl.base.errors import Invalid
from okl.local import git
from okl.local.gate.accepted import known_commits
from okl.local.gate.changes import CheckoutChange, added_to_all, branch_points
from okl.local.versions import Commit

WIRED_AT = "okl.wiredAt"  # in git's config: the commit at which the hook was installed
REMOTE = "OKL_PUSH_REMOTE"  # in the hook's environment: the remote that is pushed to
_LINE = re.compile(r".+ ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})")
_OLD_HISTORY = "This history is new to the remote. Its commits from before `okl init` were not checked."


class Update(NamedTuple):
    ref: str
    new: str
    old: str | None = None


def updates_in(text: str) -> list[Update]:
    """The refs that gain code. Deletions and notes do not."""
    updates = []
    for line in filter(None, text.replace("\r\n", "\n").split("\n")):
        if not (fields := _LINE.fullmatch(line)):
            raise Invalid(
                f"Expected `<local ref> <local id> <remote ref> <remote id>` from git, not {line[:80]!r}."
            )
        new, ref, old = fields.groups()
        if new.strip("0") and not ref.startswith("refs/notes/"):
            updates.append(Update(ref, new, old if old.strip("0") else None))
    return updates


def pushed_changes(root: Path, updates: list[Update], remote: str | None) -> list[CheckoutChange]:
    """A change for each ref that has commits which the team's remotes are not known to have."""
    if not updates:
        return []
    known = (*known_commits(root, remote), *(update.old for update in updates if update.old))
    changes = []
    for update in {update.new: update for update in reversed(updates)}.values():
        bases = branch_points(root, update.new, known)
        if bases is None:
            continue
        notice, is_first = None, not (bases or update.old)
        if is_first and (wired_at := git.ask("config", WIRED_AT, cwd=root)):
            # The first push of a project brings years of code that nobody is writing now.
            bases = branch_points(root, update.new, [wired_at])
            notice = None if bases == [] else _OLD_HISTORY
            bases = [update.new] if bases is None else bases
        # After a rebase or an amend, the remote has the old tip's lines already.
        if update.old and update.old not in bases and git.commit_of(update.old, root):
            bases.append(update.old)
        files, tip = added_to_all(root, bases, update.new), Commit(root, update.new)
        changes.append(
            CheckoutChange(files, tip, () if is_first else tuple(bases), update.ref, known, notice=notice)
        )
    return changes
