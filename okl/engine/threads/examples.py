"""The code that a thread is about, and what a reviewer would have in its place."""

import re
import textwrap

from okl.base.text.sanitise import clean_code
from okl.engine.lessons.values import Example
from okl.engine.threads.suggestions import anchored, suggestions
from okl.engine.threads.thread import Thread

_MOST_LINES, _LONGEST_CODE = 20, 1500
_LINES_BEFORE_A_BRACE = 3


def example_of(thread: Thread) -> Example | None:
    """The commented lines, with the first suggestion of the opener or of a trusted reviewer."""
    before, suggested = anchored(thread.diff_hunk, thread.anchored_lines), _suggested(thread)
    if suggested is None and len(re.findall(r"\w+", before)) < 2:
        # A remark on a closing brace or a blank line is about the lines that lead up to it.
        before = anchored(thread.diff_hunk, thread.anchored_lines + _LINES_BEFORE_A_BRACE)
    if not thread.path or not before.strip():
        return None
    return Example(thread.path, excerpt(before), None if suggested is None else excerpt(suggested))


def excerpt(code: str) -> str:
    lines = code.strip("\n").split("\n")[:_MOST_LINES]
    return clean_code(textwrap.dedent("\n".join(lines)))[:_LONGEST_CODE]


def _suggested(thread: Thread) -> str | None:
    """The pull request's author mostly defends the code, so is left out."""
    reviewers = [
        remark
        for remark in thread.remarks[1:]
        if remark.trusted
        and not remark.is_bot
        and (remark.author == thread.remarks[0].author or remark.author != thread.pr_author)
    ]
    found = (code for remark in (*thread.remarks[:1], *reviewers) for code in suggestions(remark.body))
    return next(found, None)
