"""Strip what a reader of the rendered comment would not have seen, then redact secrets."""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from okl.base.text.blocks import FENCE, as_rendered
from okl.base.text.secrets import redact

# Controls, soft hyphens, fillers, zero-width and direction marks, variation selectors and tag characters.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0e\ufeff\uffa0\ufff0-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Joiners spell Persian, Indic scripts and emoji, so one survives after a visible non-ASCII character.
_IDLE_JOINERS = re.compile("(?<![^\x00-\x7f\u200c\u200d\ufe0f])[\u200c\u200d\ufe0f]")
_CODE = (
    rf"(?P<code>{FENCE}"
    r"|(?<![`\\])(?P<ticks>`{1,3}+)(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`))"
)
_HTML_TAGS = (
    "a|b|blockquote|br|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|i|img|ins|kbd|li|ol|p|picture|pre|q|samp|"
    "source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|ul|var|video"
)
_ATTRIBUTE = r"""\s++[a-z_:][\w.:-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++))?+"""
_TITLE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\([^()]*+\))"""
_LABEL = r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
# GitHub drops unknown tags too. Short ones such as `<T>` and `<CR>` stay, since their writer meant them.
_HIDDEN = (
    r"<![A-Z][^<>]*+>|(?P<break><br ?/?>)"
    rf"|</?[a-z][\w-]*+(?:{_ATTRIBUTE})++\s*+/?>|</?[a-z][a-z\d-]{{24,}}+\s*+/?>"
    rf"|</?(?:{_HTML_TAGS})(?:\s[^<>]*+)?/?>|<[a-z][\w-]*+\s+[\w-]++\s*=[^<>]*+>"
    rf"|!{_LABEL}(?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"  # an image's alternative text
    r"|(?<![\w\])])\[\s*+\]\([^()]*+\)"  # a link with nothing to click
    rf"|(?<=\]\()(?P<address>[^\s()]++)\s++{_TITLE}(?=\s*+\))"  # a link's title
    r"|^(?:[ >]|[-*+] ){0,8}+\[(?!\^)[^\[\]]++\]:\s*+(?:<[^<>\n]*+>|\S++)"  # a link definition
    rf"(?:\s++{_TITLE})?[ \t]*+$"
    r"|\\[hv]?phantom\{[^{}]*+\}|(?P<entity>&#?\w{2,32}+;)"
)
# Every kind of markup begins at such a place. Asking this first spares trying each kind at every letter.
_MAY_START = r"(?:(?=[`<!\[&\\])|^|(?<=\]\())"
_WILDCARD = r"(?P<wildcard>(?<=\w)<\?(?: (?:extends|super) \w{1,24})?>)"  # Java's, not an instruction
_ENCLOSURES = (("<!--", "-->"), ("<?", "?>"), ("<![CDATA[", "]]>"))
_FENCE_REMARK = re.compile(r"\A( {0,3}(?:`{3,}+|~{3,}+)[ \t]*+\S{0,30}+).*+(?=\n)")
_CLOSING_TAG = re.compile(r"</(\w+)>")
# A tag with no room for a message: a name, one bare word, and a few attributes whose values are single words.
_PLAIN_TAG = re.compile(
    r"""</?[a-z][\w.-]{0,23}(?: (?!alt|title|aria-|data-)[\w:-]{1,16}=(?:"[\w#./-]{0,16}"|'[\w#./-]{0,16}'"""
    r"""|[\w{}]{1,16})| \w{1,16}=(?:""|"\.\.\.")){0,3}(?: [a-z]{1,12})? ?/?>|<!doctype html>""",
    re.IGNORECASE,
)
_TYPE_ARGUMENT = re.compile(r"<[A-Z] (?:extends|super) \w{1,24}>")
_DEEPEST_NESTING = 5


def clean_code(text: str) -> str:
    """For code, diffs, paths and logs, where markup is content."""
    return redact(_visible(text))


def clean_prose(text: str) -> str:
    """For Markdown. Code spans and fences keep their markup, because GitHub shows it."""
    closed = {"br", *_CLOSING_TAG.findall(text.lower())}

    def is_named(tag: str) -> bool:
        """A tag that is never closed lays nothing out: its writer is speaking of it."""
        return tag[0] == "<" and tag[1:-1].isalnum() and len(tag) < 16 and tag[1:-1].lower() not in closed

    return _cleaned(text, is_named)


def clean_typed(text: str) -> str:
    """For what a person gives as a lesson. Its tags are its words, unless they could carry a message."""
    return _cleaned(text, lambda tag: bool(_PLAIN_TAG.fullmatch(tag) or _TYPE_ARGUMENT.fullmatch(tag)))


def _cleaned(text: str, is_text: Callable[[str], bool]) -> str:
    def replacement(found: re.Match[str]) -> str:
        return found[0] if is_text(found[0]) else _shown(found)

    text = as_rendered(_visible(text))
    # Removing markup can join its neighbours into new markup.
    for _ in range(_DEEPEST_NESTING):
        before, text = text, _markup(_closed(text)).sub(replacement, text)
        if text == before:
            return redact(text).strip()
    return redact(text.replace("<", "&lt;").replace("[", "&#91;")).strip()


def _closed(text: str) -> tuple[bool, ...]:
    return tuple(closer in text.partition(opener)[2] for opener, closer in _ENCLOSURES)


@cache
def _markup(closed: tuple[bool, ...]) -> re.Pattern[str]:
    """An opener that is never closed hides the rest only from the start of a line: `List<?>` is text."""
    enclosed = [
        rf"{'' if is_closed else '^[ >*+-]{0,8}+'}{re.escape(opener)}.*?(?:{re.escape(closer)}|\Z)"
        for (opener, closer), is_closed in zip(_ENCLOSURES, closed, strict=True)
    ]
    kinds = "|".join([_CODE, _WILDCARD, *enclosed, _HIDDEN])
    return re.compile(f"{_MAY_START}(?:{kinds})", re.DOTALL | re.MULTILINE | re.IGNORECASE)


def _shown(found: re.Match[str]) -> str:
    if found["fence"]:
        return _FENCE_REMARK.sub(r"\1", found[0])  # only the language of a fence's first line has any effect
    if found["entity"]:
        return found[0] if _visible(html.unescape(found[0])) else ""
    return "\n" if found["break"] else found["code"] or found["wildcard"] or found["address"] or ""


def _visible(text: str) -> str:
    text = _INVISIBLE.sub("", text.replace("\r\n", "\n"))
    return text if text.isascii() else _IDLE_JOINERS.sub("", text)


def clean_value(value: Any) -> Any:
    """`clean_code` for every string in a JSON value."""
    if isinstance(value, dict):
        return {key: clean_value(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [clean_value(each) for each in value]
    return clean_code(value) if isinstance(value, str) else value
