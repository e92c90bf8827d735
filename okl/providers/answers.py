"""Find the answer, or the cause of a failure, in what a program printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from okl.base.text.sanitise import clean_code
from okl.engine.reader.questions import BadAnswer

_LONGEST_CAUSE = 400
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_STACK_FRAME = re.compile(r"^\s+at .*$", re.MULTILINE)


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The outermost whole objects, whatever stands between them."""
    decoder = json.JSONDecoder(strict=False)
    end = 0
    while (start := text.find("{", end)) >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield found


def bare_answer(text: str, schema: dict[str, Any]) -> str:
    """Without its fence or chatter. The required fields tell it from a piece of an answer that was cut off."""
    required = set(schema.get("required", ()))
    answers = [found for found in json_objects(text) if required <= found.keys()]
    if not answers:
        raise BadAnswer(f"The reader's answer is not the JSON asked for: {cause(text)}")
    return json.dumps(answers[-1])


def cause(text: str) -> str:
    """One short line with no secrets. Of a long text both ends stay, since either may name the cause."""
    line = " ".join(clean_code(_STACK_FRAME.sub("", _COLOUR.sub("", text))).split())
    if len(line) > _LONGEST_CAUSE:
        return f"{line[: _LONGEST_CAUSE // 2]} … {line[-_LONGEST_CAUSE // 2 :]}"
    return line or "it printed nothing"
