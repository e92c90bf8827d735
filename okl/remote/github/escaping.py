"""Make Markdown safe to post: it pings nobody, commands no other bot, hides nothing, and fits."""

import re

LONGEST_BODY = 65_000  # GitHub's limit is 65,536, and the marker needs room
_CUT = "\n\n(Cut short: GitHub allows no longer comment.)"
_BREAK = "\u200b"  # a space of no width
# Each match is the start of something that GitHub or a bot would act on. Bots look inside code too.
_TRIGGERS = re.compile(
    r"""
      (?: @ | &commat; | &\#0*+64; | &\#x0*+40; ) (?=[\w&\\])              # a mention
    | (?<![^\s`'"(>|]) / (?!okl\b) (?=[a-z][\w-]*+ (?![/\w] | \.\w))       # /retest, but no path
    | ^[ \t]*+ (?: / (?=okl\b) | [!.](?=[a-z]) | b(?=ors\b) | r(?=[?+] | echeck\b | etest\b) )
    | < (?=!-- | img\b | picture\b | video\b) | ! (?=\[)                   # hidden text and images
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


def escape_for_github(markdown: str) -> str:
    text = _TRIGGERS.sub(lambda start: start[0] + _BREAK, re.sub(r"\r\n?", "\n", markdown))
    return text if len(text) <= LONGEST_BODY else text[: LONGEST_BODY - len(_CUT)] + _CUT
