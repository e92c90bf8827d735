"""Backtest detectors on a checkout's git history. Runs on the client, and reads code only as text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from okl.base.diff import FileDiff, parse_diff
from okl.base.errors import Invalid
from okl.engine.detectors.history import (
    MOST_FILES,
    AcceptedChange,
    CheckoutCounts,
    CheckoutTrials,
    engine_for,
    replay,
)
from okl.engine.gate.engine import Engine
from okl.engine.gate.generated import ATTRIBUTES_FILE, is_marked_generated, says_it_is_generated
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.local import git
from okl.local.versions import Commit

_MOST_COMMITS, _MOST_EARLIER, _COMMITS_AT_ONCE = 5000, 300, 200
_BOT = re.compile(r"\bbot\b|github.actions|actions?@github", re.IGNORECASE)
# As GitHub words a squash or a merge.
_PULL = re.compile(r"^Merge pull request #(\d{1,9})\b|#(\d{1,9})\)?$")
_FEWEST_BOT_EDITS = 3
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}  # a partial clone would download all of its history
_DIFF = (
    "-c",
    "core.bigFileThreshold=1m",
    "diff-tree",
    "--stdin",
    "-r",
    "-p",
    "-M",
    "--full-index",
    "--always",
)


class Logged(NamedTuple):
    commit: str
    parent: str
    at: float
    by_bot: bool
    pr: int | None
    paths: list[str]


class History:
    """A branch's first-parent commits, newest first: a merge counts as one change."""

    def __init__(self, root: Path, tip: str) -> None:
        # Its few commits would make every pattern inconclusive, and so silence those that had passed.
        if git.run("rev-parse", "--is-shallow-repository", cwd=root) == "true":
            raise Invalid("It is a shallow clone. `git fetch --unshallow` brings the rest.")
        self._root, self.tip = root, tip
        self.log = self._read_log()

    def backtest(self, wanted: CheckoutTrials) -> CheckoutCounts:
        trials = [each.trial for each in wanted.trials]
        first = min(trial.since for trial in trials)
        commits = self.by_people(wanted)
        earlier = [each for each in commits if each.at < first][:_MOST_EARLIER]
        commits = [each for each in commits if each.at >= first] + earlier
        counts = replay(trials, self.changes(commits, engine_for(trials)))
        by_basis = {each.basis: count for each, count in zip(wanted.trials, counts, strict=True)}
        return CheckoutCounts(self.tip, self.log[0].at, by_basis)

    def by_people(self, known: CheckoutTrials) -> list[Logged]:
        """With their pull requests. The commits of a rebased one were all made in the same second."""
        by_time = {each.at: known.merges[each.commit] for each in self.log if each.commit in known.merges}
        commits = (
            each._replace(pr=known.merges.get(each.commit) or each.pr or by_time.get(each.at))
            for each in self.log
            if each.parent and not each.by_bot and 0 < len(each.paths) <= MOST_FILES
        )
        bots = set(known.by_bots)
        return [each for each in commits if each.pr not in bots]

    def changes(self, commits: Sequence[Logged], engine: Engine) -> Iterator[AcceptedChange]:
        """An excluded file is left out. A generated one keeps only its name, which a `frozen` rule may be about."""
        settings = gate_settings(Commit(self._root, self.tip).text(SETTINGS_FILE))
        generated = self._generated({path for each in commits for path in each.paths})
        for start in range(0, len(commits), _COMMITS_AT_ONCE):
            some = commits[start : start + _COMMITS_AT_ONCE]
            diffs = [
                [
                    _without_text(f) if f.path in generated else f
                    for f in files
                    if not settings.excludes(f.path)
                ]
                for files in self._diffs(some)
            ]
            wanted = [{f.path: f.blob for f in files if f.blob and engine.wants(f)} for files in diffs]
            blobs = git.read_blobs((blob for each in wanted for blob in each.values()), self._root)
            for each, files, names in zip(some, diffs, wanted, strict=True):
                texts = {
                    path: blobs[blob].decode(errors="replace")
                    for path, blob in names.items()
                    if blob in blobs
                }
                yield AcceptedChange(each.at, files, texts, each.pr, each.commit)

    def _read_log(self) -> list[Logged]:
        options = ("--first-parent", "-m", "--no-renames", "--name-only", "--no-show-signature", "-z")
        form = "--format=%x00%x00%H %P%n%ct%n%an %ae%n%s"
        text = git.run("log", *options, form, f"-{_MOST_COMMITS}", self.tip, "--", cwd=self._root)
        log = []
        for record in filter(None, re.split("\0{2,}", text)):
            header, *paths = record.rstrip("\0").replace("\0\n", "\0", 1).split("\0")
            ids, at, author, subject = header.split("\n", 3)
            commit, parent, *_ = ids.split(" ")
            named = _PULL.search(subject)
            pr = int(named[1] or named[2]) if named else None
            log.append(Logged(commit, parent, float(at), bool(_BOT.search(author)), pr, paths))
        return log

    def _diffs(self, commits: Sequence[Logged]) -> Iterator[list[FileDiff]]:
        pairs = "".join(f"{each.commit} {each.parent}\n" for each in commits).encode()
        output = git.run_bytes(*_DIFF, "--format=%x00", cwd=self._root, stdin=pairs, env=_NO_FETCH)
        for diff in re.split(rb"(?m)^\0\n", output)[1:]:
            files: list[FileDiff] = []
            with suppress(Invalid):
                files = parse_diff(diff.decode(errors="replace"))
            yield files

    def _generated(self, paths: set[str]) -> set[str]:
        """Those that .gitattributes or their own first lines call so, and those that mostly bots write."""
        edits = Counter((path, each.by_bot) for each in self.log for path in each.paths)
        found = {path for path in paths if edits[path, True] >= max(edits[path, False], _FEWEST_BOT_EDITS)}
        attributes = Commit(self._root, self.tip).text(ATTRIBUTES_FILE)
        found |= {path for path in paths if is_marked_generated(path, attributes)}
        marked = git.ask("grep", "-zlIi", "generated", self.tip, "--", cwd=self._root) or ""
        names = [name for name in marked.split("\0") if name.partition(":")[2] in paths]
        for name, text in git.read_blobs(names, self._root).items():
            path = name.partition(":")[2]
            if says_it_is_generated(FileDiff(path, [], "added"), text.decode(errors="replace")):
                found.add(path)
        return found


def _without_text(file: FileDiff) -> FileDiff:
    hunks = [hunk._replace(lines=[]) for hunk in file.hunks[:1]]
    return file._replace(hunks=hunks, status="modified" if file.status == "added" else file.status)
