"""The question that holds a change against the rules, and the checks on its answer."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from okl.base.scope import covers
from okl.engine.gate.findings import fingerprint
from okl.engine.gate.values import Detector, Finding
from okl.engine.gate.waivers import reason_in
from okl.engine.reader import grounding
from okl.engine.review.pieces import Piece
from okl.engine.review.values import ReviewRule

INSTRUCTIONS = """\
You are reviewing a change for one thing only: comments that this repository's reviewers have made before, and would \
make again here. `rules` are what they asked for, the most repeated first. A rule's `precedents` are code that drew \
the comment, and show how widely and how strictly they apply it. `files` hold the change: a line that starts with + \
and its number was added, one with only a number is unchanged, and one with - was removed. You may see only part of \
a file.

Take the rules one at a time, in order, and search all the files afresh for each: for what is there and should not be, \
and for what should be there and is missing. The first rules are the ones that authors break most, so search hardest \
for those. Report every added line that these reviewers would probably ask to be changed under the rule, even where \
the same mistake recurs, and for something missing the added line nearest to where it belongs. A rule is broken by \
any case of its point, not only by those that it names. Do not report code that was only moved or reindented, a rule \
outside its `only_in` paths, a guess about code that you cannot see, one mistake under two rules, or anything that \
no rule asks for. A wrong finding wastes the author's time, and many changes have none.

Give one entry for every rule. Write in `look_for` what its mistake looks like in code, in a few words, and then list \
its `places`, or []. For each give the `file`'s id, the `line` number, a `quote` copied from that line, and as `fix` \
one short sentence on what to do here.\
"""
_LONGEST_REASON, _LONGEST_FIX, _LONGEST_QUOTE = 200, 300, 200
_MISCOUNT = 3  # lines by which a reader may miss the one that it quotes


class Remark(Struct):
    file: str
    line: int
    quote: str
    fix: str


class Search(Struct):
    rule: str
    look_for: str = ""  # writing it makes the reader search for each rule, which finds far more
    places: list[Remark] = []


class ReviewAnswer(Struct):
    rules: list[Search]


def review_data(pieces: Sequence[Piece], rules: Sequence[ReviewRule]) -> dict[str, object]:
    files = [
        {"id": f"F{number}", "path": piece.path, "is_new": piece.is_new, "lines": list(piece.lines())}
        for number, piece in enumerate(pieces, 1)
    ]
    return {"rules": [_shown(f"R{number}", rule) for number, rule in enumerate(rules, 1)], "files": files}


def findings_in(
    answer: ReviewAnswer, pieces: Sequence[Piece], rules: Sequence[ReviewRule]
) -> Iterator[Finding]:
    """Those that quote an added line, and name a rule that applies to its file."""
    named_pieces = {f"F{number}": piece for number, piece in enumerate(pieces, 1)}
    named_rules = {f"R{number}": rule for number, rule in enumerate(rules, 1)}
    for name, remark in ((search.rule, each) for search in answer.rules for each in search.places):
        piece, rule = named_pieces.get(remark.file), named_rules.get(name)
        if (
            piece
            and rule
            and covers(rule.paths, rule.language, piece.path)
            and (line := _quoted(remark, piece))
        ):
            yield _finding(remark, piece, rule, line)


def _shown(name: str, rule: ReviewRule) -> dict[str, object]:
    fields = {
        "id": name,
        "rule": rule.title,
        "reason": grounding.one_line(rule.reason)[:_LONGEST_REASON],
        "only_in": [*rule.paths, *([f"{rule.language} files"] if rule.language else [])],
        "precedents": rule.precedents,
    }
    return {field: value for field, value in fields.items() if value}


def _quoted(remark: Remark, piece: Piece) -> int | None:
    near = sorted((abs(at - remark.line), at, text) for at, text in piece.added.items())
    for distance, number, text in near:
        is_its_blank_line = distance == 0 and not text.strip() and not remark.quote.strip()
        if is_its_blank_line or (distance <= _MISCOUNT and grounding.is_quoted(remark.quote, text)):
            return number
    return None


def _finding(remark: Remark, piece: Piece, rule: ReviewRule, line: int) -> Finding:
    code, fix = piece.added[line].strip(), grounding.one_line(remark.fix)
    names = grounding.names_in("\n".join([rule.title, rule.reason, piece.path, *piece.lines()]))
    # An address may come only from the rule, since the change's author wrote the rest.
    if len(fix) > _LONGEST_FIX or grounding.invented(fix, f"{rule.title} {rule.reason}", names):
        fix = rule.reason[:_LONGEST_FIX]
    waivable = Detector(kind="regex", pattern="", lesson_id=rule.id)
    beside = (row.text for row in piece.rows if row.mark != "-" and line - 1 <= row.number <= line)
    return Finding(
        lesson_id=rule.id,
        path=piece.path,
        line=line,
        end_line=line,
        level="warn",
        kind="review",
        title=rule.title,
        fix=fix,
        url=rule.url,
        code=code[:_LONGEST_QUOTE],
        fingerprint=fingerprint(rule.id, piece.path, code),
        reason=next(filter(None, (reason_in(text, waivable) for text in beside)), None),
    )
