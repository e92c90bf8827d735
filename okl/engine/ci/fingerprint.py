"""Name a failure by its causes, so that times, folders, line numbers and order do not matter.

A fingerprint joins the smallest hashes of the causes. Equal causes give equal fingerprints, and
overlapping causes give overlapping ones.
"""

import hashlib
import io
import re
from collections.abc import Iterable

from okl.engine.ci.causes import causes_of
from okl.engine.ci.cues import Cue, cue_of
from okl.engine.ci.scan import worth_reading
from okl.engine.ci.steps import steps_of, suspects

_MOST_PARTS = 8
_LONGEST_CAUSE = 800
_MOST_WORDS = 30
_FILES = re.compile(r"(?i)(?<!\S)\S*\w\.[a-z]\S*|\b(?:\d+ )?files?\b")
_INCIDENTAL = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\[ *\d+%\]|^\[gw\d+\]|^\d+\) |^E +|^\d+\.\d+ ", ""),
        # pytest names one test in three ways, depending on its flags and the terminal's width.
        (r"^(?:\s*FAILED )?\S+\.py::([^\s\[]+(?:\[.*?\](?= |$))?)(?: FAILED| - .*)?", r"\1"),
        (r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d+ )?[A-Z][a-z]{2}\b", ""),
        (r"\d{4}-\d\d-\d\d(?:[T _]\d\d[:_-]?\d\d[:_.\d-]*Z?)?", ""),
        (r"(?<![\w.])\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|m|min|h)(?:\d[\d.]*s)?\b", ""),
        (r"(?<![\w/])(?:/private)?(?:/tmp|/var/folders|/var/tmp)/[^\s'\":)]++(?!:\d)|\btmp[\w.-]{6,}", "tmp"),
        (
            r"(https?://[^/\s]+)(\S*)",
            lambda url: url[1].replace("/", "") + url[2].partition("?")[0].replace("/", " "),
        ),
        (r"(?<![\w.@+~:/\\-])(?:[A-Za-z]:)?(?:[\w.@+~-]*[/\\])+(?=[\w.-]+\.[A-Za-z])", ""),
        (r"(?<![\w.@+~:/\\-])(?:[A-Za-z]:)?(?:[/\\]+[\w.@+~-]+)+[/\\]", ""),
        (r"^[\w.-]+\.\w+(?::\d+(?::\d+)?|\(\d+,\d+\)):? (?=.{20})", ""),
        (r"\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|(?<![a-zA-Z\d])(?=[a-f]*\d)[0-9a-f]{7,}\b", ""),
        (r"(?i)\b(http(?:\W1\.\d)?|status|code|error|errno|signal):? (\d{1,3})\b", r"\1_\2"),
        (r"(?<!\w)\d+\b|\d{5,}", ""),
    )
]
_WORD = re.compile(r"[^\W_]+")


def causes_in(output: str) -> list[str]:
    steps = steps_of(worth_reading(io.BytesIO(output.encode(errors="replace"))))
    return [cause for step in suspects(steps) for cause in causes_of(step)]


def from_causes(causes: Iterable[str]) -> str:
    essences = {essence(cause) for cause in causes} - {""}
    parts = sorted(hashlib.blake2s(text.encode(), digest_size=4).hexdigest() for text in essences)
    return "-".join(parts[:_MOST_PARTS])


def resembles(known: str, seen: str) -> bool:
    """Whether two fingerprints show one failure, though perhaps with a cause more or less."""
    ours, theirs = set(known.split("-")) - {""}, set(seen.split("-"))
    shared = len(ours & theirs)
    fewer, more = sorted((len(ours), len(theirs)))
    return shared > 0 and 4 * shared >= 3 * fewer and 2 * shared >= more


def essence(cause: str) -> str:
    text = cause[:_LONGEST_CAUSE]
    if cue_of(text) is Cue.UNFORMATTED:  # a forgotten formatter is one failure, whichever files it names
        text = " ".join(_FILES.sub("", text.partition(",")[0]).split()[:4])
    for pattern, replacement in _INCIDENTAL:
        text = pattern.sub(replacement, text)
    return " ".join(_WORD.findall(text.lower())[:_MOST_WORDS])
