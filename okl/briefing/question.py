"""Read a query into probes. This needs no index, so it is done before one is locked."""

import posixpath
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from okl.briefing.features import LINES_COMPARED
from okl.briefing.model import Model
from okl.briefing.probes import Probe, change_probe, task_probe
from okl.briefing.values import Query
from okl.diff import FileDiff, parse_diff

MOST_PASSAGES, MOST_PATHS = 2000, 500
_LONGEST_TEXT, _LONGEST_LOG = 20_000, 1_000_000
_CONTEXT_BEFORE = 3


@dataclass(frozen=True)
class Question:
    query: Query
    paths: list[str]
    texts: dict[str, Probe]
    passages: list[Probe]
    # Files of which only the name is known.
    files: list[Probe]
    fingerprint: str
    notices: list[str]


def read_query(query: Query, model: Model) -> Question:
    changed = [file for file in parse_diff(query.diff or "") if file.status != "deleted"]
    named = [posixpath.normpath(path.replace("\\", "/")) for path in query.paths or () if path]
    paths = list(dict.fromkeys([file.path for file in changed] + named))
    # Taking a passage from each file in turn keeps one huge file from hiding the others.
    by_file = [[(file.path, lines) for lines in passages_of(file)] for file in changed]
    longest_first = sorted(by_file, key=len, reverse=True)[:MOST_PASSAGES]
    passages = list(islice(filter(None, chain.from_iterable(zip_longest(*longest_first))), MOST_PASSAGES))
    notices = []
    if (total := sum(map(len, by_file))) > MOST_PASSAGES:
        notices.append(f"This diff is large: {MOST_PASSAGES:,} of its {total:,} passages were read.")
    read = dict.fromkeys(path for path, _ in passages)
    unread = [path for path in paths if path not in read]
    if len(unread) > MOST_PATHS:
        notices.append(f"Of {len(unread):,} file names, the first {MOST_PATHS} were read.")
    texts = {"task": query.task or "", "error": query.error or ""}
    return Question(
        query=query,
        paths=[*read, *unread[:MOST_PATHS]],
        texts={name: task_probe(_both_ends(text), model) for name, text in texts.items() if text.strip()},
        passages=[change_probe(path, lines, model) for path, lines in passages],
        files=[change_probe(path, [], model) for path in unread[:MOST_PATHS]],
        fingerprint=query.fingerprint or _fingerprint(query.error),
        notices=notices,
    )


def passages_of(file: FileDiff) -> list[list[str]]:
    """Pieces the size of what a reviewer comments on, each ending at a changed line."""
    passages = []
    for hunk in file.hunks:
        changes = [at for at, line in enumerate(hunk.lines) if line[0] != " "] or [len(hunk.lines) - 1]
        while changes:
            end = changes[-1] + 1
            start = max(end - LINES_COMPARED, 0)
            passages.append(hunk.lines[start:end])
            # A line at a passage's start counts for little there, so the next passage has it again.
            covered_from = start + _CONTEXT_BEFORE if start else -1
            while changes and changes[-1] >= covered_from:
                changes.pop()
    return [lines for lines in passages if lines]


def _both_ends(text: str) -> str:
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}\n{text[-half:]}"


def _fingerprint(error: str | None) -> str:
    if not error:
        return ""
    from okl.ci.fingerprint import fingerprint_of  # its many patterns take a while to compile

    return fingerprint_of(error[-_LONGEST_LOG:])
