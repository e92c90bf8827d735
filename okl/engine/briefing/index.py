"""One repository's lessons in memory. A lesson is added, replaced or removed without a rebuild."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

import numpy as np

from okl.engine.briefing.entries import Entries
from okl.engine.briefing.features import Features
from okl.engine.briefing.matrix import Column, Matrix
from okl.engine.briefing.model import Mask, Model, Rows
from okl.engine.briefing.rules import RECENT_LESSONS, Standing, rough_weight, usual_paths
from okl.engine.briefing.scopes import Scopes
from okl.engine.briefing.values import Entry
from okl.engine.lessons.values import State

Tag = tuple[str, int | str]

STATES: tuple[str, ...] = get_args(State)
_DEAD_ROWS_TOLERATED = 64


class Overview(NamedTuple):
    # When a lesson was last raised. Ages count from here, so a quiet repository's rules do not fade.
    latest: float
    # The weightiest first.
    rules: Rows
    general_rules: Rows
    # By row, as they are worked out. With no files to be near, they are the same for every request.
    standings: dict[int, Standing]


class Index:
    """A changed lesson gets a new row. Its old one is masked, and swept out once there are many."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.matrix = Matrix()
        self.scopes = Scopes()
        self.entries = Entries()
        self.rows: dict[int, int] = {}
        self.present = Column(np.bool_)
        self.general = Column(np.bool_)
        self.approved = Column(np.bool_)
        self.public = Column(np.bool_)
        self.state = Column(np.int8)
        self._rule = Column(np.bool_)
        self.scope = Column(np.intp)
        self._weight = Column(np.float64)
        self._raised_at = Column(np.float64)
        self._overview: Overview | None = None
        self._tagged: defaultdict[Tag, set[int]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self.rows)

    def put(self, lessons: Sequence[tuple[Entry, Features]]) -> None:
        if not lessons:
            return
        entries = [entry for entry, _ in lessons]
        self.remove(entry.number for entry in entries)
        self.matrix.extend([features for _, features in lessons])
        self.present.extend([True] * len(entries))
        self.general.extend([entry.is_briefed_everywhere for entry in entries])
        self.approved.extend([entry.approved for entry in entries])
        self.public.extend([entry.trusted and entry.released for entry in entries])
        self.state.extend([STATES.index(entry.state) for entry in entries])
        self._rule.extend([entry.is_rule for entry in entries])
        self._weight.extend([rough_weight(entry) for entry in entries])
        self._raised_at.extend([entry.raised_at * entry.is_briefed_everywhere for entry in entries])
        self._overview = None
        self.scope.extend([self.scopes.number(entry.paths, entry.language) for entry in entries])
        for row, entry in enumerate(entries, len(self.matrix) - len(entries)):
            self.rows[entry.number] = row
            for tag in _tags(entry):
                self._tagged[tag].add(entry.number)
        self.entries.extend(entries)

    def remove(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if (row := self.rows.pop(number, None)) is None:
                continue
            self.present.values[row] = self.general.values[row] = False
            self._raised_at.values[row], self._overview = 0, None
            for tag in _tags(self.entries[row]):
                self._tagged[tag].remove(number)
                if not self._tagged[tag]:
                    del self._tagged[tag]
        if len(self.matrix) - len(self) > _DEAD_ROWS_TOLERATED + len(self) // 4:
            self._sweep()

    def tagged(self, kind: str, value: int | str) -> list[int]:
        """The rows that have a tag, oldest lesson first."""
        numbers = self._tagged.get((kind, value))
        return [self.rows[number] for number in sorted(numbers)] if numbers else []

    def visible(self, pr: int | None = None, branch: str | None = None) -> Mask:
        """The rows that may be briefed to someone who works on that pull request or branch."""
        mask = self.general.values.copy()
        for row in self.tagged("pr", pr or -1) + self.tagged("branch", branch or ""):
            mask[row] = True
        return mask

    def overview(self) -> Overview:
        if self._overview is None:
            times, rules = self._raised_at.values, self._rule.values.nonzero()[0]
            raised = times.nonzero()[0]
            recent = raised[(-times[raised]).argsort(kind="stable")[:RECENT_LESSONS]]
            is_general = self.scopes.general(usual_paths(self.entries[row] for row in recent.tolist()))
            rules = rules[(-self._weight.values[rules]).argsort(kind="stable")]
            self._overview = Overview(
                float(times.max(initial=0)), rules, rules[is_general[self.scope.values[rules]]], {}
            )
        return self._overview

    def _sweep(self) -> None:
        kept = self.present.values.copy()
        columns = [part for part in vars(self).values() if isinstance(part, Column)]
        self.matrix.keep(kept)
        self.entries.keep(kept)
        for column in columns:
            column.keep(kept)
        self.rows = {number: row for row, number in enumerate(sorted(self.rows, key=self.rows.__getitem__))}
        self._overview = None


def _tags(entry: Entry) -> set[Tag]:
    tags: set[Tag] = {("cause", part) for each in entry.fingerprints for part in each.split("-")}
    if entry.replaced_by:
        tags.add(("replaced by", entry.replaced_by))
    if entry.shared:
        tags.add(("shared", ""))
    if entry.is_briefed_somewhere and not entry.is_briefed_everywhere:
        tags.update(("pr", pr) for pr in entry.prs)
        tags.update(("branch", branch) for branch in entry.branches)
    return tags
