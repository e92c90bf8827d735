"""Parse a remark once, as GitHub renders it: the writer's own sentences, and the code beside them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct

from okl.base.text.spans import code_span

# What stands in `Sentence.own` for each character of code, of an address, and of a quotation.
CODE, ADDRESS, QUOTED = "\x01", "\x02", "\x03"

_LONGEST_REMARK = 20_000
# Tags, escapes and entities stay as they were typed. A paragraph's inside is parsed only when it is asked for.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable(["inline", "text_join"])
_NOT_OWN = re.compile(
    r"(?P<address>\bhttps?://[^\s<>()]*[^\s<>().,;:!?])"
    r"""|"[^"\n]{1,500}+"|[“„«][^“”»\n]{1,500}+[“”»]|(?<!\w)['‘](?:[^'’\n]|(?<=\w)['’](?=\w)){1,500}+['’]"""
)
_SENTENCE_END = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?]\))(?=\s++[^a-z]))(?<!\b[ei]\.[ge]\.)(?<!\betc\.)(?<!\b(?:vs|eg|ie|cf)\.)(?<!\.\.\.)"
    r"\s+(?![^()]{0,200}+\))|(?<=[。！？])|\n(?=[A-Z/])"
)


class FencedBlock(Struct, frozen=True):
    """A block of code. `info` is the first word after the fence, in lower case."""

    info: str
    code: str


class Sentence(Struct, frozen=True):
    """`text` is Markdown. `own` is as long, and masks whatever a rule about English must not read."""

    text: str
    own: str


Paragraph = tuple[Sentence, ...]


class Parsed(Struct, frozen=True):
    """Without block quotations and what the writer struck out."""

    parts: tuple[Paragraph | FencedBlock, ...]

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for part in self.parts if isinstance(part, tuple) for sentence in part]

    @property
    def blocks(self) -> list[FencedBlock]:
        return [part for part in self.parts if isinstance(part, FencedBlock)]


@lru_cache(maxsize=512)  # choosing, wording and matching each ask for the same remarks
def parse(body: str) -> Parsed:
    return Parsed(tuple(_parts(body)))


def first_sentences(body: str, count: int) -> list[Sentence]:
    return list(islice((each for part in _parts(body) if isinstance(part, tuple) for each in part), count))


def _parts(body: str) -> Iterator[Paragraph | FencedBlock]:
    quoted, references = 0, dict[str, object]()
    for token in _MARKDOWN.parse(body[:_LONGEST_REMARK], references):
        if token.tag == "blockquote":
            quoted += token.nesting
        elif not quoted and token.type in ("fence", "code_block"):
            info = "".join(token.info.lower().split()[:1])
            yield FencedBlock(info, token.content.removesuffix("\n"))
        elif not quoted and token.type == "inline":
            inside = _MARKDOWN.inline.parse(token.content, _MARKDOWN, references, [])
            if paragraph := _sentences(inside):
                yield paragraph


def _sentences(tokens: list[Token]) -> Paragraph:
    pieces = list(_pieces(tokens))
    text = "".join(piece for piece, _ in pieces)
    own = _NOT_OWN.sub(_masked, "".join(mask * len(piece) or piece for piece, mask in pieces))
    found, start = [], 0
    for end, following in [*(match.span() for match in _SENTENCE_END.finditer(own)), (len(own), 0)]:
        written, read = (each[start:end].replace("\n", " ") for each in (text, own))
        first, last = len(read) - len(read.lstrip()), len(read.rstrip())
        if first < last:
            found.append(Sentence(written[first:last], read[first:last].replace("’", "'")))
        start = following
    return tuple(found)


def _pieces(tokens: list[Token]) -> Iterator[tuple[str, str]]:
    """Each piece of a paragraph as Markdown, with its mask if it has one."""
    struck, address = 0, ""
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif struck or token.markup in ("**", "autolink"):
            continue
        elif token.type == "code_inline":
            yield code_span(token.content), CODE
        elif token.type == "link_open":
            address = str(token.attrs["href"])
            yield "[", ADDRESS
        elif token.type == "link_close":
            yield f"]({address})", ADDRESS
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n", ""
        else:
            yield token.markup or token.content, ""  # the marks in `__init__` are no emphasis


def _masked(found: re.Match[str]) -> str:
    """A word or two in quotation marks are a name."""
    mask = ADDRESS if found["address"] else QUOTED if found[0].count(" ") > 1 else CODE
    return mask * len(found[0])
