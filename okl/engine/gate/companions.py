"""Companion detectors: a change to these paths needs a change to those."""

import re
from collections.abc import Callable, Sequence

from okl.base.diff import FileDiff
from okl.base.scope import covers, path_matcher
from okl.engine.gate.findings import finding_of
from okl.engine.gate.values import Detector, Finding
from okl.engine.gate.waivers import reason_in


def companion_paths(detector: Detector) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,\n]", detector.pattern))))


def missing_companion(
    detector: Detector, files: Sequence[FileDiff], earlier_paths: Callable[[], list[str]]
) -> Finding | None:
    """One finding for the whole change, at the first line that it adds to a file that needs company."""
    accompanies = path_matcher(companion_paths(detector))
    edited = [
        file
        for file in files
        if (file.hunks or file.binary or file.status == "added")
        and file.status != "deleted"
        and covers(detector.paths, detector.language, file.path)
    ]
    if not edited or any(accompanies(file.path) for file in files) or any(map(accompanies, earlier_paths())):
        return None
    added = [(file.path, number, text) for file in edited for number, text in file.added()]
    reasons = (reason_in(text, detector) for _, _, text in added)
    path, line, _ = added[0] if added else (edited[0].path, 1, "")
    needs = f"Needs a change to {' or '.join(companion_paths(detector))}"
    return finding_of(detector, path, (line, line), needs, next(filter(None, reasons), None))
