"""Choose the lines that explain a failure: alarming, near the failed step's end, and not said already."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile
from operator import itemgetter
from typing import NamedTuple

from okl.engine.ci.cues import Cue
from okl.engine.ci.steps import Line, Step

MOST_LINES = 40

_WORTH = {
    Cue.FAILED_TEST: 10,
    Cue.DIAGNOSTIC: 9,
    Cue.UNFORMATTED: 9,
    Cue.TALLY: 8,
    Cue.COMPARISON: 7,
    Cue.EXIT: 6,
    Cue.TROUBLE: 5,
    Cue.TEST_FRAME: 5,
    Cue.LOCATION: 1.8,
    Cue.DIFF: 2,
    Cue.WARNING: 1.5,
    Cue.PLAIN: 0.5,
    Cue.LIBRARY_FRAME: 0.2,
    Cue.ROUTINE: 0.1,
}
# How much of a nearby headline's worth a line inherits.
_AS_CONTEXT = {
    Cue.COMPARISON: 1,
    Cue.TEST_FRAME: 1.2,
    Cue.LOCATION: 1,
    Cue.TROUBLE: 0.9,
    Cue.LIBRARY_FRAME: 0.2,
    Cue.ROUTINE: 0.1,
}
_HEADLINES = (Cue.FAILED_TEST, Cue.DIAGNOSTIC, Cue.UNFORMATTED, Cue.COMPARISON)
_ALWAYS = 100.0
_JOB_NAME = "Complete job name: "
_WORDS = re.compile(r"[A-Za-z]{2,}")
_VALUES = re.compile(r"(?<!\S)[^\s/\\\d_]*+[/\\\d_]\S*")


class Scored(NamedTuple):
    score: float
    line: Line
    cue: Cue = Cue.PLAIN


def choose(steps: list[Step], failed: list[Step]) -> list[Line]:
    scored = [entry for step in failed for entry in _favour_first_copies(list(_score(step)))]
    scored += _aftermath(steps)
    scored += [Scored(_ALWAYS, line) for line in steps[0].output if line.text.startswith(_JOB_NAME)][:1]
    best = heapq.nlargest(MOST_LINES, _discount_repeats(scored), key=itemgetter(0))
    return sorted({entry.line for entry in best})


def _score(step: Step) -> Iterator[Scored]:
    if step.heading:
        yield Scored(9, step.heading)
    yield from (Scored(3 - index / 10, line) for index, line in enumerate(step.script[1:20]))
    cues = step.cues
    after, before = _glow(cues, fade=0.88), _glow(cues[::-1], fade=0.6)[::-1]
    first = _first_failure(cues)
    for index, (line, cue) in enumerate(zip(step.output, cues, strict=True)):
        distance = len(cues) - 1 - index
        context = max(after[index], before[index]) * _AS_CONTEXT.get(cue, 0.65)
        worth = max(_WORTH[cue], context) + 0.15 * min(_WORTH[cue], context)
        nearness = 1 if index in first else 0.6 + 0.4 / (1 + distance / 100)
        if cue in _HEADLINES and cues[index - 1] is not cue and cues[index + 1 : index + 3] == [cue, cue]:
            worth *= 1.25  # the head of a list stands for the rest
        score = worth * nearness + 6 * 0.85**distance
        yield Scored(score * (1 if _WORDS.search(line.text) else 0.4), line, cue)


def _first_failure(cues: list[Cue]) -> set[int]:
    """The first failed test and the error after it: later failures are often its echoes."""
    test = cues.index(Cue.FAILED_TEST) if Cue.FAILED_TEST in cues else None
    error = next((index for index in range(test or 0, len(cues)) if cues[index] is Cue.DIAGNOSTIC), None)
    return {index for start in (test, error) if start is not None for index in range(start - 2, start + 10)}


def _aftermath(steps: list[Step]) -> Iterator[Scored]:
    """Steps after a failure often print the log file that holds its cause."""
    for step in dropwhile(lambda step: not step.failed, steps):
        if not step.failed:
            for line, cue in zip(step.output, step.cues, strict=True):
                if cue in (Cue.FAILED_TEST, Cue.DIAGNOSTIC):
                    yield Scored(0.4 * _WORTH[cue], line, cue)


def _favour_first_copies(scored: list[Scored]) -> Iterator[Scored]:
    """Runners repeat failures in a closing summary; the first telling has the context."""
    best: dict[str, float] = {}
    for score, line, _ in scored:
        best[line.text] = max(score, best.get(line.text, 0))
    copies = Counter(entry.line.text for entry in scored)
    for score, line, cue in scored:
        stands_out = copies[line.text] == 2 or score > 0.6 * best.get(line.text, 0)
        yield Scored(best.pop(line.text, score) if stands_out else score, line, cue)


def _glow(cues: list[Cue], fade: float) -> list[float]:
    """For each line, the fading worth of the headlines before it."""
    glows, glow = [], 0.0
    for cue in cues:
        glows.append(glow)
        glow = max(glow * fade, _WORTH[cue] if cue in _HEADLINES else 0)
    return glows


def _discount_repeats(scored: list[Scored]) -> Iterator[Scored]:
    """A line says less when its words, its shape with other values, or many of its kind are shown."""
    texts: Counter[str] = Counter()
    shapes: Counter[str] = Counter()
    kinds: Counter[Cue] = Counter()
    novel = []
    for score, line, cue in heapq.nlargest(2000, scored, key=itemgetter(0)):
        text = line.text[:300].strip()
        shape = " ".join(_WORDS.findall(_VALUES.sub("", text))[:5])
        novelty = 0.5 ** texts[text] / (1 + 0.15 * shapes[shape])
        novel.append(Scored(score * novelty, line, cue))
        texts[text] += 1
        shapes[shape] += 1
    for score, line, cue in sorted(novel, key=itemgetter(0), reverse=True):
        yield Scored(score / (1 + 0.03 * kinds[cue]), line, cue)
        kinds[cue] += 1
