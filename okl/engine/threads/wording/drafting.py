"""Put a draft together from a remark's own sentences and the thread's code."""

import re

from msgspec.structs import replace

from okl.base.text.sanitise import clean_typed
from okl.base.text.spans import code_span
from okl.engine.lessons.values import Draft
from okl.engine.threads.examples import example_of, excerpt
from okl.engine.threads.markdown import FencedBlock, Paragraph, Sentence, parse
from okl.engine.threads.thread import Remark, Thread
from okl.engine.threads.wording.scope import scope_of
from okl.engine.threads.wording.title import clipped, title_of
from okl.engine.threads.wording.weight import weigh

_LONGEST_BODY = 900
_ADDRESSEE = re.compile(
    r"(?:(?:hi|hey|hello) )?(?:@[\w-]+(?:[,:!] *| +|$))*(?:nit(?:pick)?[:,] *)?", re.IGNORECASE
)
_MENTION = re.compile(r"(?<![\w/])@\w[\w-]*+(?:[./][\w-]++)*+")


def word(thread: Thread) -> Draft | None:
    """None where the opening remark has neither words of its own nor a suggested edit."""
    parts = [
        part if isinstance(part, FencedBlock) else _unaddressed(part)
        for part in parse(thread.remarks[0].body).parts
    ]
    if sentences := [sentence for part in parts if isinstance(part, tuple) for sentence in part]:
        return _draft(title_of(sentences), _quotation(parts), thread)
    if (example := example_of(thread)) is None or example.after is None:
        return None
    before, after = code_span(example.before), code_span(example.after)
    return _draft(
        clipped(f"Write {after} instead of {before}" if example.after else f"Remove {before}"), "", thread
    )


def word_text(text: str, thread: Thread | None = None) -> Draft:
    """A person's own words stay as they are; the thread gives only the example and the scope."""
    text, thread = clean_typed(text), thread or Thread(remarks=())
    sentences = parse(text).sentences
    trusted = [remark for remark in thread.remarks if remark.trusted and not remark.is_bot]
    spoken = replace(thread, remarks=(Remark("", text), *trusted), pr_author="")
    title = title_of(sentences) if sentences else clipped(text)
    return _draft(title, text, spoken) or Draft(title="Untitled", body=text)


def _unaddressed(paragraph: Paragraph) -> Paragraph:
    """Without a leading name or "nit:". Any other @name is set as code, where it calls nobody."""
    found = []
    for sentence in paragraph:
        start = address.end() if (address := _ADDRESSEE.match(sentence.own)) else 0
        text, own = sentence.text[start:], sentence.own[start:]
        for mention in reversed(list(_MENTION.finditer(own))):
            span = code_span(mention[0])
            text = text[: mention.start()] + span + text[mention.end() :]
            own = own[: mention.start()] + " " * len(span) + own[mention.end() :]
        if own.strip() and not own.startswith("/okl"):
            found.append(Sentence(text, own))
    return tuple(found)


def _quotation(parts: list[Paragraph | FencedBlock]) -> str:
    """The remark, as far as whole sentences fit. A suggestion is shown as the example."""
    lines: list[str] = []
    room = _LONGEST_BODY
    for part in parts:
        pieces = [each.text for each in part] if isinstance(part, tuple) else _fenced(part)
        kept = []
        for piece in pieces:
            room -= len(piece)
            if room >= 0:
                kept.append(piece)
        lines.append(" ".join(kept))
    return "\n".join(filter(None, lines))


def _fenced(block: FencedBlock) -> list[str]:
    code = excerpt(block.code)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return [] if block.info == "suggestion" else [f"{fence}{block.info.strip('`')}\n{code}\n{fence}"]


def _draft(title: str, body: str, thread: Thread) -> Draft | None:
    # Dropping words can join their neighbours into markup or a secret, so the result is cleaned again.
    title, body = " ".join(clean_typed(title).split()), clean_typed(body)
    if not title:
        return None
    kind, severity = weigh(body)
    paths, language = scope_of(thread.path, thread.diff_hunk, title, body)
    return Draft(
        title=title,
        body="" if body.rstrip(".。") == title and len(parse(body).sentences) < 2 else body,
        kind=kind,
        severity=severity,
        paths=paths,
        language=language,
        example=example_of(thread),
    )
