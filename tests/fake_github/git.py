"""Commits as whole snapshots, and the diffs between them."""

import difflib
import hashlib
import itertools
from dataclasses import dataclass, field

_serial = itertools.count()


@dataclass(eq=False)
class Commit:
    files: dict
    parents: tuple = ()
    message: str = "Change"
    date: str = "2001-01-01T00:00:00Z"
    sha: str = field(default_factory=lambda: hashlib.sha1(b"%d" % next(_serial)).hexdigest())

    def history(self):
        """This commit and its ancestors, nearest first."""
        commits = [self]
        for commit in commits:
            commits += [parent for parent in commit.parents if parent not in commits]
        return commits

    def merge_base(self, other):
        theirs = set(other.history())
        return next(commit for commit in self.history() if commit in theirs)

    def changes_since(self, base):
        """Paths mapped to their new text, or to None where they were deleted."""
        paths = sorted(self.files.keys() | base.files.keys())
        return {path: self.files.get(path) for path in paths if self.files.get(path) != base.files.get(path)}

    def json(self):
        parents = [{"sha": parent.sha} for parent in self.parents]
        commit = {"message": self.message, "committer": {"date": self.date}}
        return {"sha": self.sha, "commit": commit, "parents": parents}


def patch(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    return "\n".join(list(lines)[2:])


def diff_entries(base, head):
    """GitHub's `files`. A file with a NUL in it is binary. That has no patch, nor has a huge change."""
    changes = head.changes_since(base)
    gone = {base.files[path]: path for path, text in changes.items() if text is None}
    moved = {path: gone[text] for path, text in changes.items() if text in gone and path not in base.files}
    entries = []
    for path, text in changes.items():
        if path in moved.values():
            continue
        lines = "" if path in moved else patch(base.files.get(path, ""), text or "")
        added, removed = lines.count("\n+"), lines.count("\n-")
        status = "removed" if text is None else "modified" if path in base.files else "added"
        entry = {"filename": path, "status": status, "additions": added, "deletions": removed}
        entry["changes"] = added + removed
        if path in moved:
            entry |= {"status": "renamed", "previous_filename": moved[path]}
        elif "\0" in lines:
            entry |= {"additions": 0, "deletions": 0, "changes": 0}
        elif added + removed <= 20_000:
            entry["patch"] = lines
        entries.append(entry)
    return entries


def hunk_ending_at(before, after, line):
    """The `diff_hunk` of a comment on `line` of the new text."""
    hunk, number = [], 0
    for text in patch(before, after).split("\n"):
        if text.startswith("@@"):
            hunk, number = [], int(text.split("+")[1].split()[0].split(",")[0]) - 1
        elif not text.startswith("-"):
            number += 1
        hunk.append(text)
        if number == line and len(hunk) > 1:
            return "\n".join(hunk)
    raise ValueError(f"line {line} is outside the diff")
