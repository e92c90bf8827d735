"""Cut Markdown into passages, each with the headings and lead-ins that govern it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from okl.base.text.sanitise import clean_code, clean_typed
from okl.engine.exchange import sense

Kind = Literal["paragraph", "item", "step", "row", "heading", "html", "code"]
_blocks = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_LISTS, _CODE = ("bullet_list", "ordered_list", "table"), ("fence", "code_block")
# Below the six levels of headings come labels, such as **Never**, and then lead-ins.
_LABEL, _LEAD_IN = 7, 8
_LONGEST_LABEL = 6  # words
_ORNAMENT = re.compile(r"\A(?:\[[ xX]\]\s+|\[![A-Z]+\]\s*)")
_LAYOUT_TAG = re.compile(r"</?(?:details|summary|div|p|b|strong|h[1-6])\b[^<>]*>")


@dataclass
class Passage:
    kind: Kind
    line: int
    words: str
    under: tuple[str, ...]
    code: str = ""
    unclear: bool = False  # a prohibition near it may or may not cover it


@dataclass
class _Lead:
    level: float
    words: str
    spent: bool = False  # what it introduced is over, as far as the layout shows


@dataclass
class _Walk:
    lines: list[str]
    found: list[Passage] = field(default_factory=list)

    def blocks(self, nodes: list[Node], above: tuple[str, ...]) -> None:
        leads: list[_Lead] = []
        last_list = len(self.found)
        for position, node in enumerate(nodes):
            following = nodes[position + 1 : position + 4]
            if node.type == "heading":
                self._heading(node, following, leads, above)
            elif node.type in ("paragraph", "html_block"):
                after_list = position > 0 and nodes[position - 1].type in _LISTS
                if after_list and _forbids_what_went_before(_words(node), following):
                    for passage in self.found[last_list:]:
                        passage.unclear = True
                self._paragraph(node, following, leads, above)
            elif node.type in _LISTS:
                last_list = len(self.found)
                (self._table if node.type == "table" else self._list)(node, leads, above)
            elif node.type == "blockquote":
                self.blocks(node.children, _under(above, leads))
            elif node.type in _CODE:
                self._code(node, position > 0 and nodes[position - 1].type != "heading", leads, above)

    def _add(self, kind: Kind, node: Node, words: str, leads: list[_Lead], above: tuple[str, ...]) -> Passage:
        forbids = any(lead.spent and sense.is_negative(lead.words) for lead in leads)
        line = node.map[0] + 1 if node.map else 0
        passage = Passage(
            kind, line, words, _under(above, leads), unclear=forbids and not sense.has_modal(words)
        )
        self.found.append(passage)
        return passage

    def _heading(self, node: Node, following: list[Node], leads: list[_Lead], above: tuple[str, ...]) -> None:
        level, words = int(node.tag[1]), _words(node)
        leads[:] = [lead for lead in leads if lead.level < level]
        ends = not following or (following[0].type == "heading" and int(following[0].tag[1]) <= level)
        if (ends or following[0].type in _CODE) and sense.gives_order(words):
            self._add("heading", node, words, leads, above)
        if words:
            leads.append(_Lead(level, words))

    def _paragraph(
        self, node: Node, following: list[Node], leads: list[_Lead], above: tuple[str, ...]
    ) -> None:
        words, after = _words(node), following[0] if following else None
        if not words or re.fullmatch(r"</[\w-]+>", words):
            if node.type == "html_block" and "</" in node.content:
                leads[:] = [lead for lead in leads if lead.level < _LABEL - 1]
            return
        *earlier, last = sense.sentences(words)
        before_list = after is not None and after.type in _LISTS
        if after and (_is_label(words) or _introduces(last, after)):
            level: float = _LABEL if _is_label(words) else _LEAD_IN
            if after.type == "heading" and sense.points_ahead(last):
                level = max([int(after.tag[1]) - 1, *(each.level for each in leads if each.level < 7)]) + 0.5
            elif after.type == "paragraph" and (_is_label(_words(after)) or _words(after).endswith(":")):
                level = _LABEL - 0.5  # it governs the lead-ins that follow
            leads[:] = [lead for lead in leads if lead.level < level]
            stands_alone = sense.has_modal(last) or not sense.is_negative(" ".join(earlier))
            if earlier and stands_alone and len(words) > 120:
                self._add("paragraph", node, " ".join(earlier), leads, above)
                words = last
            elif not before_list and _is_rule_itself(words):
                self._add("paragraph", node, words, leads, above)
                return
            leads.append(_Lead(level, words))
            return
        self._add("html" if node.type == "html_block" else "paragraph", node, words, leads, above)
        if before_list and sense.is_negative(last):
            leads.append(_Lead(_LEAD_IN, last, spent=True))

    def _code(self, node: Node, continues: bool, leads: list[_Lead], above: tuple[str, ...]) -> None:
        if leads and leads[-1].level >= _LABEL and not leads[-1].spent:
            self._add("code", node, "", leads, above).code = _fenced(node)
            leads[-1].spent = True
        elif self.found and (continues or self.found[-1].kind == "heading"):
            self.found[-1].code = f"{self.found[-1].code}\n\n{_fenced(node)}".strip()
        else:
            self._add("code", node, "", leads, above).code = _fenced(node)

    def _list(self, node: Node, leads: list[_Lead], above: tuple[str, ...]) -> None:
        kind: Kind = "step" if node.type == "ordered_list" else "item"
        for item in node.children:
            first = item.children[0] if item.children and item.children[0].type == "paragraph" else None
            if first is None:
                self.blocks(item.children, _under(above, leads))
                continue
            (words, label), rest = self._without_label(first), item.children[1:]
            has_list = any(each.type in _LISTS for each in rest)
            if has_list and (words.rstrip("*_").endswith(":") or _is_label(words) or _leads_on(words, rest)):
                self.blocks(rest, (*_under(above, leads), words))
            elif (
                not rest and _is_label(words) and (words.rstrip("*_").endswith(":") or not _says_much(words))
            ):
                label = label or words
            elif words:
                passage = self._add(
                    kind, item, " ".join([words, *map(_flattened, rest)]).strip(), leads, above
                )
                passage.code = "\n\n".join(_fenced(each) for each in item.walk() if each.type in _CODE)
            if label:
                leads[:] = [*(lead for lead in leads if lead.level < _LABEL), _Lead(_LABEL, label)]
        if leads and leads[-1].level >= _LABEL:
            leads[-1].spent = True

    def _without_label(self, paragraph: Node) -> tuple[str, str]:
        """With no empty line before it, Markdown makes the next list's label the end of this item."""
        start, end = paragraph.map or (0, 0)
        words, last = _words(paragraph), self.lines[end - 1]
        label = " ".join(clean_typed(last).split())
        if end - start > 1 and not last[:1].isspace() and (_is_label(label) or label.endswith(":")):
            return words.removesuffix(label).strip(), label
        return words, ""

    def _table(self, node: Node, leads: list[_Lead], above: tuple[str, ...]) -> None:
        head, *rows = [row for part in node.children for row in part.children]
        names = [_words(cell) for cell in head.children]
        for row in rows:
            cells = zip(names, map(_words, row.children), strict=False)
            words = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            if words:
                self._add("row", row, words, leads, above)
        if leads and leads[-1].level >= _LABEL:
            leads[-1].spent = True


def passages_of(text: str) -> list[Passage]:
    walk = _Walk(text.split("\n"))
    walk.blocks(Node(_blocks.parse(text)).children, ())
    return walk.found


def _under(above: tuple[str, ...], leads: list[_Lead]) -> tuple[str, ...]:
    return (*above, *(lead.words for lead in leads if not lead.spent))


def _words(node: Node) -> str:
    text = node.children[0].content if node.children else node.content
    text = clean_typed(text)
    text = _LAYOUT_TAG.sub(" ", text) if node.type == "html_block" else text
    return _ORNAMENT.sub("", " ".join(text.split()))


def _flattened(node: Node) -> str:
    """What stands under an item qualifies it, and so stays with it."""
    if node.type in _CODE:
        return ""
    if node.type in ("paragraph", "heading", "html_block", "th", "td"):
        return _words(node)
    parts = [part for part in map(_flattened, node.children) if part]
    return f"({'; '.join(part.rstrip('.') for part in parts)})" if node.type in _LISTS else " ".join(parts)


def _fenced(node: Node) -> str:
    fence = node.markup or "```"
    return f"{fence}{node.info.strip().partition(' ')[0]}\n{clean_code(node.content).rstrip()}\n{fence}"


def _is_label(words: str) -> bool:
    """Such as **Never**, ❌ Bad or <forbidden>."""
    is_marked = re.fullmatch(r"[^\w`]*(\*\*|__)[^*]+\1:?|[^\x00-\x7f\w][^.`]*|<[\w-]+>", words)
    is_bare = re.fullmatch(r"[\w'’ ]+:?", words) and not _says_much(words)
    return (
        bool(is_marked or (is_bare and sense.announces_rules(words))) and len(words.split()) <= _LONGEST_LABEL
    )


def _is_rule_itself(words: str) -> bool:
    """Such as a rule in bold, which what follows explains."""
    return (
        sense.has_modal(words)
        and not sense.points_ahead(words)
        and not words.endswith(":")
        and _says_much(words)
    )


def _says_much(words: str) -> bool:
    count = len(re.findall(r"\w[\w'’]*", words))
    return count > 2 or (count == 2 and not re.search(r"(?i)\b(?:do|not|first|ever|these|this)\b", words))


def _introduces(sentence: str, following: Node) -> bool:
    if following.type in _CODE:
        return False
    if sentence.rstrip("*_").endswith(":"):
        return following.type != "heading" or sense.points_ahead(sentence)
    if following.type in _LISTS:
        return sense.points_ahead(sentence) or not re.search(r"[.!?)`][*_]*$", sentence)
    return (sense.points_ahead(sentence) and sense.is_negative(sentence) and "below" in sentence.lower()) or (
        "the following" in sentence.lower() and following.type in ("heading", "paragraph")
    )


def _leads_on(words: str, rest: list[Node]) -> bool:
    """An item that asks for nothing itself is the topic of the rules under it."""
    return sense.points_ahead(words) or (
        not sense.gives_order(words) and any(sense.gives_order(_flattened(each)) for each in rest)
    )


def _forbids_what_went_before(words: str, following: list[Node]) -> bool:
    looks_ahead = words.endswith(":") or (bool(following) and following[0].type in _LISTS)
    return sense.points_back(words) and sense.is_negative(words) and not looks_ahead
