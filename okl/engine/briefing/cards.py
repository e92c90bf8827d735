"""Word one lesson as a line, or as a card: facts about the project, of bounded length, never cut in mid-sentence."""

import re
from collections.abc import Sequence

from okl.engine.briefing.page import DRIFTED, as_line, marked
from okl.engine.briefing.values import Wording
from okl.engine.lessons.values import Example

_LONGEST_BODY, _LONGEST_CODE, _MOST_LINES, _MOST_REPLACED, _MOST_PATTERNS = 560, 280, 5, 3, 4
_PAUSE_BACKWARDS = re.compile(r"(?<=\s)[.!?:]|[。！？\n]")
_TICKS = re.compile("`+")
_KINDS = {"rule": "Convention", "defect": "Known defect", "decision": "Decision", "ci": "Known CI failure"}


def line_of(lesson: Wording, with_scope: bool = True) -> str:
    title = " ".join(lesson.title.split())
    if lesson.refuted is not None:
        return as_line(f"{lesson.id}: Found to be wrong, and to be avoided: {title}")
    notes = [_scope(lesson)] if with_scope and (lesson.paths or lesson.language) else []
    notes += ["not merged yet"] * (lesson.state == "quarantined")
    line = as_line(f"{lesson.id}: {title}" + (f" ({'; '.join(notes)})" if notes else ""))
    return marked(line, DRIFTED) if lesson.drifted else line


def card_of(lesson: Wording, replaces: Sequence[str] = ()) -> str:
    title = " ".join(lesson.title.split())
    body = "" if lesson.body.strip() == title else lesson.body.strip()
    shown = _opening(body)
    if lesson.refuted is not None:
        why = " ".join(_opening(lesson.refuted).split())
        return f"### {lesson.id}: Found to be wrong, and to be avoided: {title}\n{why}"
    lines = [f"### {lesson.id}: {title}", _standing(lesson)]
    # As a quotation, a body's own headings and unclosed fences end where it does.
    lines += [f"> {line}".rstrip() for line in shown.splitlines()] + [""] * bool(shown)
    if lesson.example and lesson.example.before.strip():
        lines += _example(lesson.example)
    lines.append(_evidence(lesson, replaces, is_abridged=shown != body))
    card = "\n".join(lines).rstrip()
    return marked(card, DRIFTED) if lesson.drifted else card


def _standing(lesson: Wording) -> str:
    facts = [f"{_KINDS[lesson.kind]}, {lesson.severity} severity."]
    seen = f"on {lesson.seen} merged pull request{'' if lesson.seen == 1 else 's'}"
    if lesson.state == "quarantined":
        facts.append("Raised on this pull request or branch, and not merged yet.")
    elif lesson.state == "candidate":
        facts.append(f"A candidate, seen {seen}." if lesson.seen else "A candidate.")
    elif lesson.seen:
        facts.append(f"Raised {seen}.")
    if lesson.shared:
        facts.append("Shared across the organisation.")
    if lesson.paths or lesson.language:
        facts.append(f"Applies to {_scope(lesson)}.")
    return " ".join(facts)


def _scope(lesson: Wording) -> str:
    if not lesson.paths:
        return f"{lesson.language} files"
    others = len(lesson.paths) - _MOST_PATTERNS
    return ", ".join(map(_as_code, lesson.paths[:_MOST_PATTERNS])) + (f" and {others} more" * (others > 0))


def _opening(text: str) -> str:
    """As many whole sentences as fit, and no part of a code block."""
    if len(text) <= _LONGEST_BODY:
        return text
    for pause in _PAUSE_BACKWARDS.finditer(text[_LONGEST_BODY::-1]):
        end = _LONGEST_BODY + 1 - pause.start()
        if not text.count("```", 0, end) % 2 and not text[:end].rstrip().endswith(":"):
            return text[:end].rstrip()
    return ""


def _example(example: Example) -> list[str]:
    before = _fitting(example.before.strip("\n").splitlines()[::-1])[::-1]
    after = _fitting((example.after or "").strip("\n").splitlines())
    if not before:
        return []
    indent = min((len(line) - len(line.lstrip()) for line in before + after if line.strip()), default=0)
    marks = ("- ", "+ ") if after else ("", "")
    code = [mark + line[indent:] for mark, side in zip(marks, (before, after), strict=True) for line in side]
    fence = "`" * max(3, _longest_ticks("\n".join(code)) + 1)
    where = f", in {_as_code(example.path)}" if example.path else ""
    heading = f"Example{where}:" if after else f"The code that it was said of{where}:"
    return [heading, fence + "diff" * bool(after), *code, fence]


def _fitting(lines: list[str]) -> list[str]:
    """The first whole lines that fit, and a mark if there are more."""
    kept = lines[:_MOST_LINES]
    while sum(map(len, kept)) > _LONGEST_CODE:
        kept.pop()
    if kept and len(kept) < len(lines):
        kept.append(kept[-1][: len(kept[-1]) - len(kept[-1].lstrip())] + "…")
    return kept


def _evidence(lesson: Wording, replaces: Sequence[str], is_abridged: bool) -> str:
    urls = list(dict.fromkeys(source.url for source in lesson.sources if source.url))
    # A link costs as much as a rule's line, so only the latest is given.
    others = f" and {len(urls) - 1} more" if len(urls) > 1 else ""
    facts = [f"Evidence: <{urls[0]}>{others}."] if urls else []
    # A rule from a rulebook may have been learned, though it has no link to show for it.
    if not (lesson.sources or lesson.shared or lesson.seen):
        facts.append("Recorded by a maintainer.")
    if replaces:
        facts.append(f"It replaces {', '.join(replaces[-_MOST_REPLACED:])}.")
    if is_abridged:
        facts.append(f"`okl show {lesson.id}` has the whole text.")
    return " ".join(facts)


def _as_code(text: str) -> str:
    text, ticks = " ".join(text.split()), "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"


def _longest_ticks(text: str) -> int:
    return max(map(len, _TICKS.findall(text)), default=0)
