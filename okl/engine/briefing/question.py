"""Read a query into probes. This needs no index, so it is done before one is locked."""

import posixpath
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from msgspec import Struct

from okl.base.diff import FileDiff, parse_diff
from okl.engine.briefing.model import Model
from okl.engine.briefing.query_features import Probe, change_probe, task_probe
from okl.engine.briefing.values import Query

MOST_PASSAGES, MOST_PATHS = 4000, 500
_EACH_END, _LONGEST_LOG = 10_000, 1_000_000
_LINES_AT_A_TIME, _NEW_LINES = 10, 5


class Passage(NamedTuple):
    path: str
    lines: list[str]


class ParsedQuery(Struct, frozen=True):
    query: Query
    paths: list[str]
    texts: dict[str, Probe]
    passages: list[Probe]
    # Files of which only the name is known.
    files: list[Probe]
    fingerprint: str
    notices: list[str]


def read_query(query: Query, model: Model) -> ParsedQuery:
    notices: list[str] = []
    passages, unread = _passages_and_files(query, notices) if query.diff or query.paths else ([], [])
    causes, fingerprint = _failure(query.error)
    texts = {}
    for name, text in (("task", query.task), ("error", causes)):
        if text and len(text) > 2 * _EACH_END:
            notices.append(f"This {name} is long: its first and last {_EACH_END:,} characters were read.")
            text = f"{text[:_EACH_END]}\n{text[-_EACH_END:]}"
        if text and not text.isspace():
            texts[name] = task_probe(text, model)
    return ParsedQuery(
        query=query,
        paths=[*dict.fromkeys(passage.path for passage in passages), *unread],
        texts=texts,
        passages=[change_probe(path, lines, model) for path, lines in passages],
        files=[change_probe(path, [], model) for path in unread],
        fingerprint=query.fingerprint or fingerprint,
        notices=notices,
    )


def _passages_and_files(query: Query, notices: list[str]) -> tuple[list[Passage], list[str]]:
    """The files are those of which no passage is read."""
    changed = [file for file in parse_diff(query.diff or "") if file.status != "deleted"]
    named = [posixpath.normpath(path.replace("\\", "/")) for path in query.paths or () if path]
    # Taking a passage from each file in turn keeps one huge file from hiding the others.
    by_file = [passages_of(file) for file in changed]
    longest_first = sorted(by_file, key=len, reverse=True)[:MOST_PASSAGES]
    passages = list(islice(filter(None, chain.from_iterable(zip_longest(*longest_first))), MOST_PASSAGES))
    if (total := sum(map(len, by_file))) > MOST_PASSAGES:
        notices.append(f"This diff is large: {MOST_PASSAGES:,} of its {total:,} passages were read.")
    read = {passage.path for passage in passages}
    unread = [path for path in dict.fromkeys([file.path for file in changed] + named) if path not in read]
    if len(unread) > MOST_PATHS:
        notices.append(f"Of {len(unread):,} file names, the first {MOST_PATHS} were read.")
    return passages, unread[:MOST_PATHS]


def passages_of(file: FileDiff) -> list[Passage]:
    """A few changed lines at a time, with what leads up to them. No place in a hunk counts for more."""
    passages = []
    for hunk in filter(lambda hunk: hunk.lines, file.hunks):
        changes = [at for at, line in enumerate(hunk.lines) if line[0] != " "] or [len(hunk.lines) - 1]
        end = 0
        for at in changes:
            if at >= end:
                end = min(at + _NEW_LINES, changes[-1] + 1)
                passages.append(Passage(file.path, hunk.lines[max(end - _LINES_AT_A_TIME, 0) : end]))
    return passages


def _failure(error: str | None) -> tuple[str, str]:
    """The lines that state an error's cause, and its fingerprint. The rest is what any run prints."""
    if not error:
        return "", ""
    from okl.engine.ci.fingerprint import causes_in, from_causes  # its many patterns take a while to compile

    causes = causes_in(error[-_LONGEST_LOG:])
    return "\n".join(causes) or error, from_causes(causes)
