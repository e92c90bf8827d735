"""Strip what a reader of the rendered comment would not have seen, then redact secrets."""

import re

from okl.text.secrets import redact

# Controls, soft hyphens, fillers, zero-width and direction marks, variation selectors and tag characters.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0e\ufeff\uffa0\ufff0-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Joiners spell Persian, Indic scripts and emoji, so one survives after a visible non-ASCII character.
_IDLE_JOINERS = re.compile("(?<![^\x00-\x7f\u200c\u200d\ufe0f])[\u200c\u200d\ufe0f]")
_CODE = (
    r"(?P<code>^ {0,3}(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^ {0,3}(?P=fence)[`~]*+[ \t]*$|\Z)"
    r"|(?<![`\\])(?P<ticks>`{1,3}+)(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`))"
)
_HTML_TAGS = (
    "a|b|blockquote|br|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|i|img|ins|kbd|li|ol|p|picture|pre|q|samp|"
    "source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|tt|ul|var|video"
)
_HIDDEN = (
    r"<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<![A-Z][^<>]*+>"
    rf"|</?(?:{_HTML_TAGS})(?:\s[^<>]*+)?/?>|<[a-z][\w-]*+\s+[\w-]++\s*=[^<>]*+>"
    r"|!\[[^\[\]]*+\]\([^()]*+\)"  # an image's alternative text
    r"|(?<=\]\()(?P<address>[^\s()]++)\s+(?:\"[^\"]*+\"|'[^']*+')(?=\s*\))"  # a link's title
    r"|^ {0,3}\[[^\[\]\n]++\]:[ \t]*\S++(?:\s+(?:\"[^\"]*+\"|'[^']*+'|\([^()]*+\)))?[ \t]*$"  # a link definition
)
_MARKUP = re.compile(f"{_CODE}|{_HIDDEN}", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_DEEPEST_NESTING = 5


def clean_code(text: str) -> str:
    """For code, diffs, paths and logs, where markup is content."""
    return redact(_visible(text))


def clean_prose(text: str) -> str:
    """For Markdown. Code spans and fences keep their markup, because GitHub shows it."""
    text = _visible(text)
    # Removing markup can join its neighbours into new markup.
    for _ in range(_DEEPEST_NESTING):
        before, text = text, _MARKUP.sub(lambda found: found["code"] or found["address"] or "", text)
        if text == before:
            return redact(text).strip()
    return redact(text.replace("<", "&lt;")).strip()


def _visible(text: str) -> str:
    text = _INVISIBLE.sub("", text.replace("\r\n", "\n"))
    return text if text.isascii() else _IDLE_JOINERS.sub("", text)
