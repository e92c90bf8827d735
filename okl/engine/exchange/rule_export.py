"""Turn active lessons into agents' rule files, within a size budget. Lessons are the API's JSON."""

import json
import re
from collections import defaultdict
from typing import Any, Literal, NamedTuple
from zlib import crc32

from okl.engine.exchange.globs import globs_for
from okl.engine.exchange.managed import GENERATED

Json = dict[str, Any]
Host = Literal["claude", "cursor", "copilot"]
HEADING = "## What this project's reviews have established"
_SEVERITIES = ("high", "medium", "low")
_LONGEST_REASON = 400


class Layout(NamedTuple):
    folder: str
    ending: str


LAYOUTS: dict[Host, Layout] = {
    "claude": Layout(".claude/rules", ".md"),
    "cursor": Layout(".cursor/rules", ".mdc"),
    "copilot": Layout(".github/instructions", ".instructions.md"),
}


def block_lines(lessons: list[Json], budget: int) -> tuple[list[str], int]:
    """The lines for AGENTS.md, and how many lessons they hold."""
    lines = [HEADING, ""]
    room = budget - _size("\n".join(lines)) - 40  # for the two marks
    for lesson in _weightiest_first(lessons):
        scope = ", ".join(f"`{each}`" for each in _globs(lesson))
        if _size(line := _bullet(lesson) + (f" Applies to {scope}." if scope else "")) <= room:
            lines.append(line)
            room -= _size(line)
    return lines, len(lines) - 2


def rule_files(lessons: list[Json], host: Host, budget: int) -> tuple[dict[str, str], int]:
    """One file per scope, by path, and how many lessons they hold together."""
    bullets: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for lesson in _weightiest_first(lessons):
        globs, line = tuple(_globs(lesson)), _bullet(lesson)
        if (size := _size(line) + (0 if globs in bullets else _size(_head(host, globs)))) <= budget:
            bullets[globs].append(line)
            budget -= size
    files = {
        _path(host, globs): _head(host, globs) + "\n".join(lines) + "\n" for globs, lines in bullets.items()
    }
    return files, sum(map(len, bullets.values()))


def _weightiest_first(lessons: list[Json]) -> list[Json]:
    return sorted(
        lessons, key=lambda each: (_SEVERITIES.index(each["severity"]), -each["seen"], int(each["id"][2:]))
    )


def _globs(lesson: Json) -> list[str]:
    """Two of the formats separate globs with commas and cannot quote, so odd characters become wildcards."""
    return [re.sub(r"[^\w./*?\[\]-]", "?", glob) for glob in globs_for(lesson["paths"], lesson["language"])]


def _bullet(lesson: Json) -> str:
    title = lesson["title"].rstrip(".")
    reason = (
        " ".join(re.split(r"\n\s*\n|```|~~~", lesson["body"])[0].split()).removeprefix(title).lstrip(". ")
    )
    reason = f" {_inert(reason)}" if 0 < len(reason) <= _LONGEST_REASON else ""
    return f"- {lesson['id']}: {_inert(title)}.{reason}"


def _inert(text: str) -> str:
    """Outside code, Claude Code and Gemini read `@path` as an order to load that file."""
    return re.sub(
        r"(`+).*?\1|(@[^\s`]+)|([<`])", lambda m: f"`{m[2]}`" if m[2] else f"\\{m[3]}" if m[3] else m[0], text
    )


def _head(host: Host, globs: tuple[str, ...]) -> str:
    joined = ",".join(globs)
    front = {
        "claude": ["paths:", *(f"  - {json.dumps(glob)}" for glob in globs)] if globs else [],
        "cursor": [
            "description: Lessons from reviews",
            f"globs: {joined}".strip(),
            f"alwaysApply: {json.dumps(not globs)}",
        ],
        "copilot": [f"applyTo: {json.dumps(joined or '**')}"],
    }[host]
    return "\n".join([*(["---", *front, "---"] if front else []), GENERATED, "", HEADING, "", ""])


def _path(host: Host, globs: tuple[str, ...]) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", globs[0].lower()))[:40] if globs else ""
    name = f"okl-{words}-{crc32(' '.join(globs).encode()):08x}" if globs else "okl-everywhere"
    return f"{LAYOUTS[host].folder}/{name}{LAYOUTS[host].ending}"


def _size(line: str) -> int:
    return len(line.encode()) + 1
