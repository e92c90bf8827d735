"""Detectors that judge a file as a whole: a `frozen` path, and a `required` line."""

from collections.abc import Iterable

from okl.base.diff import FileDiff, split_lines
from okl.base.scope import covers
from okl.engine.gate.findings import finding_of
from okl.engine.gate.regexes import compiled
from okl.engine.gate.values import Detector, Finding, Unchecked
from okl.engine.gate.waivers import reason_in

WHOLE_FILE_KINDS = ("frozen", "required")
_MAY_BE_LOST = (
    "It loses a line that this lesson requires, and only the whole file can show whether one is left."
)


def judge_file(detector: Detector, file: FileDiff, content: str | None) -> Finding | Unchecked | None:
    """The file is in the detector's scope. Deleting it breaks neither kind of rule."""
    if file.status == "deleted":
        return None
    return (_edited if detector.kind == "frozen" else _lacking)(detector, file, content)


def may_have_lost(detector: Detector, file: FileDiff) -> bool:
    """Whether the change removes a required line, and shows no other."""
    return (
        detector.kind == "required"
        and _satisfies(detector, (text for _, text in file.removed()))
        and not _satisfies(detector, (line for hunk in file.hunks for line in hunk.new_lines()))
    )


def _edited(detector: Detector, file: FileDiff, _content: str | None) -> Finding | None:
    if not (file.hunks or file.binary or _is_new(detector, file)):
        return None
    added = file.added()
    line = added[0][0] if added else max(file.hunks[0].new_start, 1) if file.hunks else 1
    return _finding(detector, file, line, "This file must not be edited", [text for _, text in added])


def _lacking(detector: Detector, file: FileDiff, content: str | None) -> Finding | Unchecked | None:
    """An old file that never had the line is not this change's mistake."""
    lost = may_have_lost(detector, file)
    if file.binary or not (lost or _is_new(detector, file)):
        return None
    if content is not None:
        lines = split_lines(content)
    elif file.status == "added" and not any(hunk.truncated for hunk in file.hunks):
        lines = [text for _, text in file.added()]
    elif lost:
        return Unchecked(
            path=file.path, reason=_MAY_BE_LOST, level=detector.level, lesson_id=detector.lesson_id
        )
    else:
        return None  # the engine reports a cut or moved file as a gap
    if not (lines or lost) or _satisfies(detector, lines):
        return None
    return _finding(detector, file, 1, f"Needs a line that matches {detector.pattern}", lines)


def _is_new(detector: Detector, file: FileDiff) -> bool:
    moved_in = file.old_path is not None and not covers(detector.paths, detector.language, file.old_path)
    return moved_in or file.status in ("added", "copied")


def _satisfies(detector: Detector, lines: Iterable[str]) -> bool:
    text = "\n".join(lines).encode(errors="replace")
    return any(compiled(regex).search(text) for regex in (detector.pattern, detector.unless) if regex)


def _finding(detector: Detector, file: FileDiff, line: int, words: str, lines: list[str]) -> Finding:
    reason = next(filter(None, (reason_in(text, detector) for text in lines)), None)
    return finding_of(detector, file.path, (line, line), words, reason)
