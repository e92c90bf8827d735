"""Code in a review comment: suggestion blocks and the lines that they would replace."""

import re

from okl.engine.threads.markdown import parse

_TOKEN = re.compile(r"\w+|[=!<>~]==?|&&|\|\||->|=>|::|\+\+|\.\.\.?|\S")


def suggestions(body: str) -> list[str]:
    """The code of each suggestion block. An empty one deletes the anchored lines."""
    return [block.code for block in parse(body).blocks if block.info == "suggestion"]


def anchored(diff_hunk: str, count: int = 1) -> str:
    """The last `count` lines of a hunk without diff marks, on the side of the diff that it ends on."""
    lines = diff_hunk.replace("\r\n", "\n").removesuffix("\n").split("\n")
    lines = [line for line in lines if not line.startswith(("@@", "\\"))]
    other_side = "+" if lines and lines[-1].startswith("-") else "-"
    return "\n".join([line[1:] for line in lines if not line.startswith(other_side)][-max(count, 1) :])


def tokens(code: str) -> list[str]:
    """Names, numbers and operators, in any language. White space is dropped."""
    return _TOKEN.findall(code)
