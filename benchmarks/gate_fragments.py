"""How often a hunk without its file is judged as the whole file is.

Usage: python benchmarks/gate_fragments.py FOLDER ENDING [FILES]

Each trial takes a real line that looks like a call, in code or in a comment or string, and gives the gate
that line as added, with three lines of context and a detector for the name that is called.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path

from okl.base.diff import FileDiff, Hunk, split_lines
from okl.base.text.languages import language_of
from okl.engine.gate.engine import check
from okl.engine.gate.values import Detector


def trials(path, rng):
    text = path.read_text(errors="replace")
    lines = split_lines(text)
    calls = [
        (row, call[1]) for row, line in enumerate(lines) if (call := re.search(r"([\w.]{5,})\(.*\)", line))
    ]
    for row, name in rng.sample(calls, min(len(calls), 10)):
        start = max(row - 3, 0)
        body = [("+" if at == row else " ") + lines[at] for at in range(start, min(row + 4, len(lines)))]
        files = [FileDiff(path.name, [Hunk(start + 1, start + 1, "", body)], blob="as git gives")]
        detectors = [
            Detector(kind="ast", pattern=f"{name}($$$)", language=language_of(path.name), level="block")
        ]
        whole, part = check(detectors, files, {path.name: text}), check(detectors, files)
        if not (whole.unchecked or whole.notices):  # a notice says that the file is generated
            yield ("call" if whole.findings else "no call", part.verdict), body


def main(folder, ending, count="200"):
    rng = random.Random(1)
    paths = sorted(path for path in Path(folder).rglob(f"*.{ending}") if path.is_file())
    small = [path for path in paths if path.stat().st_size < 40_000]
    chosen = rng.sample(small, min(len(small), int(count)))
    outcomes = Counter(outcome for path in chosen for outcome, _ in trials(path, rng))
    for (truth, verdict), times in sorted(outcomes.items()):
        print(f"whole file: {truth:8} hunk alone: {verdict:6} {times:6}")


if __name__ == "__main__":
    main(*sys.argv[1:])
