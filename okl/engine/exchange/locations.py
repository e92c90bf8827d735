"""Which files of a repository hold rules, and where each one's rules apply."""

import posixpath
import re
from collections.abc import Callable
from pathlib import PurePosixPath

_RULE_FILE = re.compile(
    r"(?:^|/)(?:(?:AGENTS|AGENTS\.override|CLAUDE|GEMINI|BUGBOT|CONTRIBUTING)\.md|\.cursorrules|\.cursor/rules/.*\.mdc"
    r"|\.claude/rules/.*\.md|\.github/copilot-instructions\.md|\.github/instructions/.*\.instructions\.md"
    r"|\.learnings/[^/]*\.md)$|^(?i:(?:agents|claude|gemini|contributing)\.md|\.coderabbit\.ya?ml)$"
)
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party)/")
_AGENTS_FILES = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "bugbot.md")
# Where a tool keeps the rules of the folder above.
_TOOLS_FOLDER = re.compile(
    r"(?:^|/)(?:\.cursor/|\.claude/|\.gemini/|\.github/instructions/|\.github/copilot-instructions\.md$"
    r"|(?:\.github|docs?)/contributing\.md$)",
    re.IGNORECASE,
)
_COPY_MARK = re.compile(r"(?: ?\(\d+\)| - Copy| copy(?: \d+)?)(?=\.\w+$)")
_INCLUDE = re.compile(r"(?s:```.*?```)|`[^`\n]*`|(?<!\S)@([\w./~-]+\.(?:md|mdc|markdown|txt))\b")
MOST_INCLUDED = 50


def is_rule_file(name: str) -> bool:
    return bool(_RULE_FILE.search(name)) and not _VENDORED.search(name)


def is_for_agents(name: str) -> bool:
    return PurePosixPath(name).name.lower() in _AGENTS_FILES


def is_for_contributors(name: str) -> bool:
    return PurePosixPath(name).stem.lower() in ("contributing", "readme", "development", "hacking")


def usual_name(name: str) -> str:
    """A browser saves a second AGENTS.md as `AGENTS (1).md`."""
    name = name.replace("\\", "/").removeprefix("./")
    return original if is_rule_file(original := _COPY_MARK.sub("", name)) else name


def folder_of(name: str) -> str:
    """A rule file below the root governs its own folder."""
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        return ""
    if tools := _TOOLS_FOLDER.search(name):
        return name[: tools.start()]
    governs = is_for_agents(name) or path.name.lower() in ("contributing.md", ".cursorrules")
    return "/".join(path.parts[:-1]) if governs else ""


def includes_in(name: str, text: str) -> list[str]:
    """The paths that it names with @, from the repository's root. They may lead out of it."""
    named = [found[1] for found in _INCLUDE.finditer(text) if found[1]]
    return [
        posixpath.normpath(posixpath.join(posixpath.dirname(name), each)) for each in dict.fromkeys(named)
    ]


def included_files(name: str, text: str, load: Callable[[str], str | None]) -> dict[str, str]:
    """All that it includes from inside the repository, at any depth."""
    found: dict[str, str] = {}
    waiting = includes_in(name, text)
    for path in waiting:
        is_inside = not path.startswith(("..", "/")) and "~" not in path
        if is_inside and path != name and len(found) < MOST_INCLUDED and (content := load(path)) is not None:
            found[path] = content
            waiting += [each for each in includes_in(path, content) if each not in waiting]
    return found
