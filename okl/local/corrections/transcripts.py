"""Find a checkout's transcripts, and the person's prompts in them."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from okl.engine.corrections.prompts import Prompt
from okl.local.agents.checkout import inside
from okl.local.agents.edits import text_of
from okl.local.agents.hosts import CLAUDE, CODEX, COPILOT, GEMINI, Host
from okl.local.agents.install.machine import home_of
from okl.local.agents.own_words import persons_part
from okl.local.agents.places import wired_root
from okl.local.client.config import checkout_root
from okl.local.corrections.formats import FORMATS, Entry

_LESSON_ID = re.compile(r"(?:\b|(?<=\\n))L-\d+\b")
_FILE = re.compile(r'(?:"(?:file_path|path)": "|\*\*\* (?:Add|Update) File: )([^"\\\x00]{1,500})')
_LONGEST_PROJECT_NAME = 200  # after which Claude Code goes on with a hash


class Transcript(NamedTuple):
    host: Host
    path: Path
    folder: str = ""  # in which the agent worked, where the records do not say


def transcripts_near(root: str) -> list[Transcript]:
    """Oldest first. Some are of other checkouts, which only their records can show."""
    project = re.sub(r"[^A-Za-z0-9]", "-", os.path.realpath(root))[:_LONGEST_PROJECT_NAME]
    patterns = {
        CLAUDE: f"projects/{project}*/*.jsonl",
        CODEX: "*sessions/**/rollout-*.jsonl",
        COPILOT: "session-state/*/events.jsonl",
    }
    found = [
        Transcript(host, path) for host, pattern in patterns.items() for path in home_of(host).glob(pattern)
    ]
    for note in home_of(GEMINI).glob("tmp/*/.project_root"):
        if _is_in(root, folder := text_of(str(note)).strip()):
            found += [Transcript(GEMINI, path, folder) for path in note.parent.glob("chats/session-*.jsonl")]
    return sorted((each for each in found if each.path.is_file()), key=lambda each: each.path.stat().st_mtime)


def prompts_in(transcript: Transcript, root: str) -> Iterator[Prompt]:
    """Those that follow some work of the agent's, as only they can correct it."""
    folder, said, files = transcript.folder, None, dict[str, None]()
    mentioned, briefed, answered = set[str](), frozenset[str](), True
    typed = set[str]()  # Gemini CLI records prompts again after a summary
    for line, when, entry in _entries(transcript):
        folder = entry.folder or folder
        is_ours = _is_in(root, folder)
        # Only Claude Code's records follow the agent from folder to folder.
        if entry.is_subagents or (folder and not is_ours and transcript.host is not CLAUDE):
            return
        if entry.agent is not None:
            # What okl says along with a correction comes too late to have prevented it.
            briefed = frozenset(mentioned)
            if answered:
                said, files, answered = "", {}, False
            said = _without_lessons(entry.agent) or said
            named = (
                inside(root, os.path.join(folder, name)) for name in _FILE.findall(json.dumps(entry.calls))
            )
            files |= dict.fromkeys(filter(None, named))
        if text := persons_part(entry.person):
            if is_ours and said is not None and text not in typed:
                key = hashlib.sha256(json.dumps([when, text]).encode()).hexdigest()[:16]
                whole = text.encode(errors="replace").decode()
                yield Prompt(key=key, text=whole, agent_said=said, files=tuple(files), briefed=briefed)
            typed.add(text)
            answered = True
        if entry.agent is None or transcript.host is GEMINI:  # whose steps hold their tools' results
            mentioned |= set(_LESSON_ID.findall(line)) - set(_LESSON_ID.findall(text))


def _entries(transcript: Transcript) -> Iterator[tuple[str, object, Entry]]:
    """Each line, its time and what it says. A resumed or forked conversation repeats lines, with their times."""
    with transcript.path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):  # the agent may be writing it now
                continue
            if isinstance(record, dict):
                yield line, record.get("timestamp"), FORMATS[transcript.host](record)


def _without_lessons(words: str) -> str:
    """An agent often quotes its briefing, and okl does not learn from itself."""
    lines = (
        line for line in words.encode(errors="replace").decode().split("\n") if not _LESSON_ID.search(line)
    )
    return "\n".join(lines).strip()


@cache
def _is_in(root: str, folder: str) -> bool:
    own = os.path.isabs(folder) and "\0" not in folder and (wired_root(folder) or checkout_root(folder))
    return bool(own) and os.path.realpath(str(own)) == os.path.realpath(root)
