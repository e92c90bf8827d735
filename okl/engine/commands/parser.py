"""Find the commands in a comment. Quotations, code and hidden markup hold none."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from markdown_it import MarkdownIt
from msgspec import Struct

from okl.base.text.sanitise import clean_prose, clean_typed

NAMES = (
    "remember",
    "forget",
    "approve",
    "endorse",
    "edit",
    "scope",
    "why",
    "list",
    "enforce",
    "dismiss",
    "help",
)
MOST_COMMANDS = 10
# Stands for all the commands after those. Nobody can type a name with a space in it.
TOO_MANY = "too many"
# These take the rest of the comment, up to the next command. The others take the rest of their line.
_LONG = ("remember", "edit")
_LESSON = re.compile(r"`?(L-\d{1,15})`?(?:[:,.]?\s+|[:,.]?$)", re.IGNORECASE | re.ASCII)
_blocks = MarkdownIt("commonmark").disable(["inline", "text_join"])


class Command(Struct, frozen=True):
    name: str
    lesson: str | None = None
    text: str = ""


def split_commands(body: str, app_slug: str | None = None) -> tuple[str, list[Command]]:
    """The comment without its commands, and the commands."""
    names = "/okl" + (rf"|@{re.escape(app_slug)}(?:\[bot\])?" if app_slug else "")
    start = re.compile(rf"^ {{0,3}}({names})[:,]?(?:[ \t]+(\S+)|[ \t]*\r?$)", re.IGNORECASE | re.MULTILINE)
    if not start.search(body):
        return body, []
    lines = re.split(r"\r\n?|\n", body)
    starts = [(number, found) for number in _plain_lines(lines) if (found := start.match(lines[number]))]
    # After a mention, a word that is nothing like a command is conversation.
    starts = [(n, found) for n, found in starts if found[1][0] == "/" or nearest(found[2] or "help")]
    commands, taken = [], set[int]()
    for (number, found), following in zip(starts, [*(n for n, _ in starts[1:]), len(lines)], strict=False):
        name = clean_prose(found[2] or "help").lower().rstrip(":,.!?")[:40]
        end = following if name in _LONG else number + 1
        text = clean_typed("\n".join(lines[number:end])[found.end() :])
        lesson = None if name == "remember" else _LESSON.match(text)
        label, text = (lesson[1].upper(), text[lesson.end() :]) if lesson else (None, text)
        commands.append(Command(name, label, text))
        taken.update(range(number, end))
    if len(commands) > MOST_COMMANDS:
        commands[MOST_COMMANDS:] = [Command(TOO_MANY)]
    return "\n".join(line for number, line in enumerate(lines) if number not in taken), commands


def nearest(name: str) -> str | None:
    return next(iter(get_close_matches(name[:40].lower(), NAMES, n=1, cutoff=0.75)), None)


def _plain_lines(lines: list[str]) -> Iterator[int]:
    """The numbers of the lines that start in ordinary, top-level text."""
    in_quotation = 0
    for token in _blocks.parse("\n".join(lines)):
        if token.type == "html_block":
            in_quotation += token.content.count("<blockquote") - token.content.count("</blockquote")
        elif token.type == "paragraph_open" and token.level == 0 and token.map and in_quotation <= 0:
            in_code = in_comment = False
            for number in range(*token.map):
                if not (in_code or in_comment):
                    yield number
                line = lines[number]
                in_code ^= len(re.findall(r"`+|</?code>", line)) % 2 == 1
                in_comment = line.rfind("<!--") > line.rfind("-->") or (in_comment and "-->" not in line)
