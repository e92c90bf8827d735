"""The question that holds lessons against the repository, and the checks on its answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from okl.engine.checkup.values import Dossier, Excerpt
from okl.engine.lessons.values import Checked, Quotation
from okl.engine.reader.grounding import is_quoted
from okl.engine.reader.questions import Question, answer_in, question_of

_SHORTEST_QUOTE = 6  # a few letters stand in nearly every line
_INSTRUCTIONS = """\
You are checking a repository's rulebook, which was learned from years of code review, against the repository \
as it is today. `excerpts` are numbered lines from its contributor docs, its lint configuration, its \
deprecation marks, and code that uses the names that the lessons cite. A lesson's `see` lists the excerpts that \
a search found for it; many are irrelevant, and any other excerpt may bear on it. `files_with` says how many \
files of code, deprecated ones aside, have each name that it cites.

Put a lesson in `findings` if a line shows that it is one of these. Take the first that fits.
- "outdated": a contributor who followed it in new code today would be told to undo that. What it tells them \
to use or do is now deprecated, banned by a linter, removed, or against the docs. A lesson that warns against \
a deprecated thing is not outdated. Nor is one whose point still stands though an example in it is old, nor one \
that some code breaks. That a name is in no file proves nothing: it may be a library's, or what the lesson forbids.
- "linted": a configured check fails on what the lesson forbids, in its usual cases. That some linter runs \
is not enough.
- "documented": the docs tell a contributor the same thing, so that the lesson adds nothing. A passage on the \
same topic, or an example that happens to comply, is not enough.

Give the `excerpt`'s id, the `line` number, and a `quote` copied from that one line. \
Put the ids of all other lessons in `holds`. When in doubt, a lesson holds: an outdated one is no longer told to \
anyone.

Some lessons have an `example`: code that is shown to contributors as the right way. If a line shows that this \
code uses something that is now deprecated or banned, list the lesson in `stale_examples` as well, with that line. \
It then loses only its example.\
"""
_LONGEST_REASON = 240


class ShownClaim(Struct, frozen=True):
    title: str
    reason: str
    dossier: Dossier


class Citation(Struct):
    lesson: str
    excerpt: str
    line: int
    quote: str


class CheckFinding(Citation):
    verdict: Literal["outdated", "linted", "documented"]


class CheckAnswer(Struct):
    findings: list[CheckFinding] = []
    holds: list[str] = []
    stale_examples: list[Citation] = []


class Judgement(NamedTuple):
    """By the lessons' positions."""

    verdicts: dict[int, tuple[Checked, Quotation | None]]
    stale_examples: dict[int, Quotation]


def check_question(claims: Sequence[ShownClaim]) -> Question:
    ids = _excerpt_ids([claim.dossier for claim in claims])
    lessons = [
        {
            "id": f"L{number}",
            "title": claim.title,
            "reason": claim.reason[:_LONGEST_REASON],
            **({"example": claim.dossier.remedy} if claim.dossier.remedy else {}),
            "files_with": claim.dossier.uses,
            "see": " ".join(ids[each] for each in claim.dossier.excerpts),
        }
        for number, claim in enumerate(claims, 1)
    ]
    excerpts = [
        {
            "id": name,
            "kind": each.kind,
            "file": each.file,
            "lines": [f"{number}: {line}" for number, line in enumerate(each.lines, each.line)],
        }
        for each, name in ids.items()
    ]
    return question_of(_INSTRUCTIONS, {"excerpts": excerpts, "lessons": lessons}, CheckAnswer)


def judgement_in(text: str, dossiers: Sequence[Dossier]) -> Judgement:
    """A lesson is left out if the answer is silent on it, or quotes what its excerpt does not hold."""
    answer = answer_in(text, CheckAnswer)
    positions = {f"L{position + 1}": position for position in range(len(dossiers))}
    excerpts = {name: each for each, name in _excerpt_ids(dossiers).items()}
    judgement = Judgement(
        {positions[name]: ("holds", None) for name in answer.holds if name in positions}, {}
    )
    for found in (*answer.findings, *answer.stale_examples):
        is_known = found.lesson in positions and found.excerpt in excerpts
        if is_known and (quotation := _verified(found, excerpts[found.excerpt])):
            position = positions[found.lesson]
            if isinstance(found, CheckFinding):
                judgement.verdicts[position] = found.verdict, quotation
            elif dossiers[position].remedy:
                judgement.stale_examples[position] = quotation
    return judgement


def _verified(found: Citation, excerpt: Excerpt) -> Quotation | None:
    """The file's own line is kept, and none of the reader's words."""
    is_outdated = isinstance(found, CheckFinding) and found.verdict == "outdated"
    if excerpt.kind == "use" and not is_outdated:
        return None
    numbered = sorted(enumerate(excerpt.lines, excerpt.line), key=lambda each: abs(each[0] - found.line))
    quoted = (
        Quotation(excerpt.file, at, line.strip())
        for at, line in numbered
        if is_quoted(found.quote, line)
        and len(found.quote.strip()) >= min(_SHORTEST_QUOTE, len(line.strip()))
    )
    return next(quoted, None)


def _excerpt_ids(dossiers: Sequence[Dossier]) -> dict[Excerpt, str]:
    distinct = {each for dossier in dossiers for each in dossier.excerpts}
    ordered = sorted(distinct, key=lambda each: (each.kind, each.file, each.line, each.lines))
    return {each: f"E{number}" for number, each in enumerate(ordered, 1)}
