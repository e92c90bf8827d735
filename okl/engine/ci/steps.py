"""Turn raw blocks into the lines that a person saw, grouped by the step that printed them."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

from okl.engine.ci.cues import Cue, cue_of
from okl.engine.ci.scan import LogBlock

# Colours, also as `gh run view --log` spells them, and byte order marks, which Actions puts anywhere.
_ESCAPES = re.compile(
    r"(?:\x1b|\^\[)(?:\[[0-9;?]{0,40}[A-Za-z]|\(B|\]8;[^\x07\x1b\n]{0,500}(?:\x07|\x1b\\))|\ufeff"
)
_STAMP = re.compile(r"(?:[^\t]{1,200}\t[^\t]{1,200}\t)?\[?\d{4}-\d\d-\d\dT[\d:.]{8,20}Z\]?(?: |$)")
_PLUMBING = ("travis_time:", "travis_fold:", "section_start:", "section_end:")
_STEP_START = re.compile(r"##\[group\]Run (.*)|##\[section\]Starting: ()|Post job cleanup\.()$|\$ (.*)")
_STEP_END = re.compile(
    r'(?:The command ".*exited with|##\[error\]Process completed with exit code) (-?\d+)'
    r"|(?:Done\. )?Your build (?:exited|has been stopped)|Cleaning up orphan processes"
)
_STEP_FAILED = re.compile(
    r"##\[error\]|ERROR: (?:Job failed|script returned exit code)|Exited with code"
    r"|No output has been received|The job exceeded the maximum|.{0,12}The command exited with status"
)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{60,76}={0,2}")


class Line(NamedTuple):
    place: int
    number: int
    text: str


@dataclass
class Step:
    """`heading` announces the step and `script` is what it ran; both are empty where the log does not say."""

    heading: Line | None = None
    script: list[Line] = field(default_factory=list)
    output: list[Line] = field(default_factory=list)
    failed: bool = False

    @cached_property
    def cues(self) -> list[Cue]:
        return [cue_of(line.text) for line in self.output]


def steps_of(blocks: Iterable[LogBlock]) -> list[Step]:
    steps = [Step()]
    in_actions = False
    lines = deque(_without_private_keys(_lines(blocks)))
    while lines:
        line = lines.popleft()
        start = _STEP_START.match(line.text)
        # Package managers echo `$ command` too, which starts no step of an Actions job.
        if start and not (in_actions and line.text.startswith("$")):
            steps.append(Step(line, [line._replace(text=start[start.lastindex or 0])]))
            if line.text.startswith("##[group]"):
                in_actions = True
                steps[-1].script = _script(lines)
        elif end := _STEP_END.match(line.text):
            if end[1] and end[1] != "0":
                steps[-1].output.append(line)
                steps[-1].failed = True
            steps.append(Step())
        elif line.text != "##[endgroup]":
            steps[-1].output.append(line)
            steps[-1].failed |= bool(_STEP_FAILED.match(line.text))
    return steps


def suspects(steps: list[Step]) -> list[Step]:
    """The steps that failed or, where the log does not say, all of them as one."""
    if failed := [step for step in steps if step.failed]:
        return failed
    return [Step(steps[-1].heading, steps[-1].script, [line for step in steps for line in step.output])]


def _script(lines: deque[Line]) -> list[Line]:
    """Actions echoes a step's script, then its shell, inputs and environment, and ends the group.

    Any other group, and one that never ends, is output, and stays in `lines`.
    """
    group = list(takewhile(lambda line: not line.text.startswith(("##[group]", "##[endgroup]")), lines))
    ends = len(group) < len(lines) and lines[len(group)].text == "##[endgroup]"
    shell = next((index for index, line in enumerate(group) if line.text.startswith("shell: ")), None)
    if not ends or (shell is None and group and group[0].text not in ("with:", "env:")):
        return []
    for _ in group:
        lines.popleft()
    return group[: shell or 0]


def _lines(blocks: Iterable[LogBlock]) -> Iterator[Line]:
    places = count()
    for block in blocks:
        for number, raw in _numbered(block):
            stamp = _STAMP.match(raw)
            # A carriage return starts the line again, as progress bars do.
            shown = raw[stamp.end() if stamp else 0 :].rstrip().rpartition("\r")[2]
            if shown and not shown.startswith(_PLUMBING):
                yield Line(next(places), number, shown)


def _numbered(block: LogBlock) -> Iterable[tuple[int, str]]:
    """Lines are counted at line feeds. In a log that has none, carriage returns end them, and all are line 1."""
    text = _ESCAPES.sub("", block.data.decode(errors="replace"))
    if block.first_line == 1 and "\n" not in text.rstrip():
        return ((1, raw) for raw in text.split("\r"))
    return enumerate(text.split("\n"), block.first_line)


def _without_private_keys(lines: Iterable[Line]) -> Iterator[Line]:
    """An excerpt may take one line out of a key, where redaction could no longer recognise it."""
    inside = False
    for line in lines:
        last_word = line.text.rpartition(" ")[2]
        if "PRIVATE KEY" in line.text:
            inside = "-----BEGIN" in line.text and "-----END" not in line.text
        elif _KEY_MATERIAL.fullmatch(line.text.lstrip()) or (inside and _is_base64(last_word)):
            continue
        yield line


def _is_base64(word: str) -> bool:
    return word.strip("=\"',").replace("+", "").replace("/", "").isalnum()
