"""Decide which lessons apply at all. A lesson's margin is how far its score is above the bar."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from okl.briefing.index import Index, Mask
from okl.briefing.model import Floats
from okl.briefing.probes import Probe
from okl.briefing.signals import Measures, measure

_PROBES_AT_ONCE = 128
_BEST_KEPT = 40
# A person or a reviewer said where the lesson applies, and this file is there.
_IN_ITS_PATHS, _IN_ITS_LANGUAGE = 1.0, 0.5
_FILE_MIX = {"file type": 2.0, "test or source": 0.5, "path": 4.0}
_FILE_BAR, _RAISED_ON_THIS_FILE = 5.0, 1.0


@dataclass(slots=True)
class Likeness:
    """`parts` add up to the margin."""

    row: int
    margin: float
    reason: str
    parts: dict[str, float]


def like_text(index: Index, allowed: Mask, probe: Probe, reason: str) -> list[Likeness]:
    mix = index.model.mix["task"]
    measures = measure(index.matrix, [probe], allowed, mix)
    weighed = measures.weighed(mix)
    doubts = doubt_signals(probe, measures, int(np.count_nonzero(allowed)))
    weighed["bar"] = np.full_like(
        weighed["words"], sum(index.model.mix["bar"][n] * doubts[n] for n in doubts)
    )
    return list(_best(measures, weighed, [reason]))


def doubt_signals(probe: Probe, measures: Measures, lessons: int) -> dict[str, float]:
    """What sets a task's bar: among many lessons, and for few words, some score high by chance."""
    bag = probe.signals["words"][1]
    content = float(bag.rarity.sum())
    return {"base": 1.0, "lessons": math.log(lessons + 1), "brevity": 1 / math.sqrt(content + 1)}


def like_passages(index: Index, allowed: Mask, passages: Sequence[Probe]) -> Iterator[Likeness]:
    mix = index.model.mix["change"]
    bar = index.model.mix["change bar"]
    height = bar["base"] + bar["lessons"] * math.log(np.count_nonzero(allowed) + 1)
    for probes in _batches(passages):
        measures = measure(index.matrix, probes, allowed, mix)
        weighed = measures.weighed(mix)
        weighed["scope"] = _scope(index, measures, probes)
        weighed["bar"] = np.full_like(weighed["scope"], height)
        yield from _best(measures, weighed, [f"resembles the change to {probe.path}" for probe in probes])


def like_files(index: Index, allowed: Mask, files: Sequence[Probe]) -> Iterator[Likeness]:
    """With only a file's name to go on, a lesson must come from near it, or be declared to apply to it."""
    for probes in _batches(files):
        measures = measure(index.matrix, probes, allowed, _FILE_MIX)
        entries = [index.entries[row] for row in measures.rows]
        weighed = measures.weighed(_FILE_MIX)
        weighed["scope"] = scope = _scope(index, measures, probes)
        here = [[probe.path in entry.cited_paths for entry in entries] for probe in probes]
        weighed["raised on this file"] = np.array(here, np.float32) * np.float32(_RAISED_ON_THIS_FILE)
        declared = [bool(entry.paths) or entry.state == "active" for entry in entries]
        weighed["bar"] = np.where((scope > 0) & declared, 0, -_FILE_BAR).astype(np.float32)
        yield from _best(measures, weighed, [f"concerns {probe.path}" for probe in probes])


def _batches(probes: Sequence[Probe]) -> Iterator[Sequence[Probe]]:
    return (probes[start : start + _PROBES_AT_ONCE] for start in range(0, len(probes), _PROBES_AT_ONCE))


def _scope(index: Index, measures: Measures, probes: Sequence[Probe]) -> Floats:
    scopes = index.scope.values[measures.rows]
    covered = np.array([index.scopes.covering(probe.path)[scopes] for probe in probes])
    entries = (index.entries[row] for row in measures.rows)
    bonus = [_IN_ITS_PATHS if entry.paths else _IN_ITS_LANGUAGE if entry.language else 0 for entry in entries]
    return np.where(covered, bonus, -np.inf).astype(np.float32)


def _best(measures: Measures, weighed: dict[str, Floats], reasons: Sequence[str]) -> Iterator[Likeness]:
    """The leading lessons, each with the probe that it is most like."""
    parts = np.array(list(weighed.values()))
    margins = parts.sum(axis=0)
    leading = np.argsort(-margins.max(axis=0), kind="stable")[:_BEST_KEPT]
    probes = margins.argmax(axis=0)[leading]
    columns = zip(measures.rows[leading].tolist(), probes, parts[:, probes, leading].T.tolist(), strict=True)
    for row, probe, values in columns:
        yield Likeness(row, sum(values), reasons[probe], dict(zip(weighed, values, strict=True)))
