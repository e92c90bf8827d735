"""Read the Markdown rule files of coding agents: each list item, and each paragraph that gives an order."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from textwrap import dedent
from typing import NamedTuple

import yaml
from markdown_it import MarkdownIt
from msgspec.structs import replace

from okl.base.errors import Invalid, TooLarge
from okl.base.text.sanitise import clean_typed
from okl.engine.exchange.globs import paths_from
from okl.engine.exchange.managed import GENERATED, without_block
from okl.engine.exchange.values import LARGEST_RULE_FILE, Incoming, ParsedFile
from okl.engine.threads.wording import word_text

_blocks = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SCOPE = re.compile(r"^(?:globs|paths|applyTo)[ \t]*:(.*(?:\n[ \t]*-.*)*)", re.MULTILINE | re.IGNORECASE)
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_ORDER = re.compile(
    r"\b(?:always|never|must|should|do not|don['’]t|avoid|prefer|instead of|make sure|ensure|required?)\b"
    r"|(?:^|[.:,] )\W{0,2}(?:use|run|keep|add|write|put|follow|check|flag|name|test|update|call|if|when|before)\b",
    re.IGNORECASE,
)
# "`src/`: the sources" maps the project, and asks for nothing.
_DESCRIPTION = re.compile(r"\W{0,2}`[^`]*/[^` ]*`\W{0,2}\s*[-:–—]|\[[^\]]*\]\([^)]*\)\W*$")
_SHORTEST_RULE = 12
_NESTED = ("agents.md", "agents.override.md", "claude.md", "gemini.md")


class _Block(NamedTuple):
    kind: str
    line: int
    text: str


def read_rule_file(name: str, text: str) -> ParsedFile:
    if len(text) > LARGEST_RULE_FILE:
        raise TooLarge("A rule file has at most 1 MB.")
    if GENERATED in text:
        return ParsedFile([], ["okl wrote this file, so it was passed over."])
    front = _FRONT_MATTER.match(text)
    paths = _scope(name, front[1] if front else "")
    body = "\n" * front[0].count("\n") + text[front.end() :] if front else text
    lessons, passed = [], 0
    for line, rule in _rules(list(_top_level(without_block(body)))):
        if rule:
            lessons.append(Incoming(draft=replace(word_text(rule), paths=paths), place=f"line {line}"))
        else:
            passed += 1
    return ParsedFile(lessons, [f"Passed over {passed} that describe rather than ask."] if passed else [])


def _scope(name: str, front_matter: str) -> tuple[str, ...]:
    """Cursor writes `globs: *.ts`, which is not YAML, so only a list on the following lines is read as YAML."""
    folder = _folder(PurePosixPath(name.replace("\\", "/")))
    found = _SCOPE.search(front_matter)
    if not found or re.search(r"^alwaysApply[ \t]*:[ \t]*true", front_matter, re.MULTILINE | re.IGNORECASE):
        return (f"/{folder}/",) if folder else ()
    try:
        listed = yaml.load(found[1], yaml.BaseLoader) if found[1].lstrip(" \t").startswith("\n") else found[1]
    except (yaml.YAMLError, RecursionError):
        raise Invalid("The paths in its front matter are not a YAML list. Put each in quotes.") from None
    paths = paths_from(listed)
    if not folder:
        return paths
    return tuple(f"/{folder}/{'' if '/' in path else '**/'}{path}" for path in paths) or (f"/{folder}/",)


def _folder(path: PurePosixPath) -> str:
    """A rule file below the root governs its own folder."""
    parts = path.parts[:-1]
    hidden = next((n for n, part in enumerate(parts) if part in (".cursor", ".claude", ".github")), None)
    if path.is_absolute() or ".." in parts or (hidden is None and path.name.lower() not in _NESTED):
        return ""
    return "/".join(parts[:hidden])


def _top_level(text: str) -> Iterator[_Block]:
    lines = text.split("\n")
    for token in _blocks.parse(text):
        kind = token.type.removesuffix("_open")
        if token.map and token.level == (kind == "list_item") and not kind.endswith("_list"):
            first, *rest = lines[token.map[0] : token.map[1]]
            if kind == "list_item" and (marker := _MARKER.match(first)):
                first, rest = first[marker.end() :], dedent("\n".join(rest)).split("\n")
            yield _Block(kind, token.map[0] + 1, clean_typed("\n".join([first, *rest])))


def _rules(blocks: list[_Block]) -> Iterator[tuple[int, str | None]]:
    """Each rule with its line, or None for text that is no rule. An introduction stays with what it introduces."""
    introduction = ""
    for block, following in zip(blocks, [*blocks[1:], _Block("end", 0, "")], strict=False):
        if block.kind == "list_item":
            yield block.line, _item(block.text + _code(following), introduction)
            continue
        introduction = ""
        if block.kind == "heading":
            introduction = block.text.strip("#=- \n")
        elif (
            block.kind == "paragraph"
            and following.kind == "list_item"
            and block.text.rstrip("*_").endswith(":")
        ):
            introduction = block.text.strip("*_: ")
        elif block.kind in ("paragraph", "blockquote"):
            text = re.sub(r"(?m)^> ?", "", block.text)
            yield block.line, text + _code(following) if _ORDER.search(text) else None


def _code(block: _Block) -> str:
    return f"\n\n{block.text}" if block.kind == "fence" else ""


def _item(text: str, introduction: str) -> str | None:
    """Under "Never:" or "Don't", an item means the opposite of what it says alone."""
    if re.search(
        r"\b(?:never|not|don['’]?ts?|avoid|forbidden|anti-?patterns?|mistakes)\b", introduction, re.IGNORECASE
    ):
        return f"{introduction}: {text}" if text else None
    if len(text) < _SHORTEST_RULE or (_DESCRIPTION.match(text) and not _ORDER.search(text)):
        return None
    return (
        f"{introduction}: {text}" if re.match(r"(?i)(?:when|before|after|if|for|in) ", introduction) else text
    )
