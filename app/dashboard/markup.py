"""Turn people's words and code into HTML that can neither run nor load anything."""

import re
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from okl.base.text.languages import language_of

MOST_LINES, _WIDEST = 200, 400
_FORMATTER: HtmlFormatter[str] = HtmlFormatter(nowrap=True, classprefix="t-")


class _Prose(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(re.match(r"https?://", url, re.IGNORECASE))


def _outward_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    tokens[index].attrSet("rel", "noopener noreferrer nofollow")
    return renderer.renderToken(tokens, index, options, env)


_PROSE = _Prose("commonmark", {"html": False, "breaks": True}).enable("strikethrough")
# An image is left as a link to it. A link's definition would hide words from whoever approves them.
_PROSE.disable(["image", "reference"])
_PROSE.add_render_rule("link_open", _outward_link)
_TITLE = MarkdownIt("zero").enable("backticks")


class DiffLine(NamedTuple):
    kind: Literal["same", "removed", "added"]
    html: Markup


def prose(text: str) -> Markup:
    return Markup(_PROSE.render(text))


def inline(text: str) -> Markup:
    """Plain text, apart from `code`."""
    return Markup(_TITLE.renderInline(text))


def diff_lines(path: str, before: str, after: str | None) -> list[DiffLine]:
    old, new = _cut(before), _cut(after or "")
    old_html, new_html = _coloured(path, old), _coloured(path, new)
    lines = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag == "equal":
            lines += [DiffLine("same", html) for html in old_html[old_start:old_end]]
        else:
            lines += [DiffLine("removed", html) for html in old_html[old_start:old_end]]
            lines += [DiffLine("added", html) for html in new_html[new_start:new_end]]
    return lines


def _cut(code: str) -> list[str]:
    lines = [line if len(line) <= _WIDEST else f"{line[:_WIDEST]}…" for line in code.splitlines()]
    return lines if len(lines) <= MOST_LINES else [*lines[:MOST_LINES], "…"]


def _coloured(path: str, lines: list[str]) -> list[Markup]:
    lexer = get_lexer_by_name(language_of(path) or "text", stripnl=False, startinline=True)
    return [Markup(line) for line in highlight("\n".join(lines) + "\n", lexer, _FORMATTER).split("\n")]
