"""Run the gate on what an agent changed in its turn, however it wrote it."""

import os
from collections import Counter
from pathlib import Path

from okl.engine.gate.values import Finding
from okl.local import git
from okl.local.agents.briefings import Briefings
from okl.local.agents.detection import rules_for
from okl.local.agents.turns import Turn, checksums
from okl.local.gate.changes import working_tree
from okl.local.gate.client import check_change
from okl.local.versions import Commit, WorkingTree


def findings_of(turn: Turn, server: Briefings) -> list[Finding]:
    change = working_tree(Path(turn.root), _before_its_commits(turn))
    if not any(turn.touched(file.path) for file in change.files):
        return []
    # The user's files stay in the change: one of them may be the companion that the agent's file needs.
    found = [
        each for each in check_change(change, rules_for(server, change)).findings if turn.touched(each.path)
    ]
    old_paths = {file.path: file.old_path or file.path for file in change.files}
    return [
        finding
        for path in dict.fromkeys(each.path for each in found)
        for finding in _new_among([each for each in found if each.path == path], turn, old_paths.get(path))
    ]


def _before_its_commits(turn: Turn) -> str:
    """What the agent committed is its work. What it pulled, merged or checked out is not."""
    known = ["--remotes", *filter(None, [turn.head])]
    listed = git.ask(
        "rev-list", "--first-parent", "--timestamp", "--parents", "HEAD", "--not", *known, "--", cwd=turn.root
    )
    base = ""
    for when, _, *parents in map(str.split, (listed or "").splitlines()):
        if int(when) < int(turn.began) or len(parents) != 1:
            break
        base = parents[0]
    return base


def _new_among(findings: list[Finding], turn: Turn, old_path: str | None) -> list[Finding]:
    """Those of one file's findings that it has gained in this turn."""
    path = findings[0].path
    if (before := _lines_before(turn, path, old_path or path)) is None:
        return []
    now = checksums(WorkingTree(Path(turn.root)).content(path) or b"")
    gained, new = Counter(now) - Counter(before), []
    for finding in reversed(findings):
        if finding.kind in ("ast", "regex"):
            lines = Counter(now[finding.line - 1 : finding.end_line])
            is_new, gained = bool(gained & lines), gained - lines
        else:  # it is about the whole file, which the user may have left like that
            is_new = now != before and (finding.kind == "frozen" or path not in turn.uncommitted)
        new += [finding] * is_new
    return new[::-1]


def _lines_before(turn: Turn, path: str, old_path: str) -> list[int] | None:
    if known := next((name for name in (path, old_path) if name in turn.uncommitted), None):
        return turn.uncommitted[known]
    if turn.head and (content := Commit(Path(turn.root), turn.head).content(old_path)) is not None:
        return checksums(content)
    # A new file may be one of the user's uncommitted files, moved.
    gone = (name for name in turn.uncommitted if not os.path.lexists(os.path.join(turn.root, name)))
    return [line for name in gone for line in turn.uncommitted[name] or ()]
