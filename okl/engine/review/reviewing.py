"""Review a change in as few questions as will hold it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import asdict

from okl.base.diff import FileDiff
from okl.base.errors import Unavailable
from okl.base.scope import covers, path_matcher
from okl.engine.gate.values import Finding, report_of
from okl.engine.reader.shortlist import shortlist
from okl.engine.review.pieces import Piece, pieces_of
from okl.engine.review.question import INSTRUCTIONS, ReviewAnswer, findings_in, review_data
from okl.engine.review.values import Review, ReviewRule, gap

# Takes the instructions and the data. Raises Unavailable.
Ask = Callable[[str, object], ReviewAnswer]

_CHARACTERS_OF_CODE, _MOST_QUESTIONS, _MOST_RULES = 50_000, 8, 200
_LOCK_FILES = ("*.lock", "*-lock.json", "*-lock.yaml", "go.sum")


def in_scope(files: Sequence[FileDiff], rules: Sequence[ReviewRule]) -> list[FileDiff]:
    """No other file is sent."""
    return [
        file
        for file in files
        if file.added()
        and not path_matcher(_LOCK_FILES)(file.path)
        and any(covers(rule.paths, rule.language, file.path) for rule in rules)
    ]


def review(
    files: Sequence[FileDiff], contents: Mapping[str, str], rules: Sequence[ReviewRule], ask: Ask
) -> Review:
    if not (files := in_scope(files, rules)):
        return Review(notices=("No lesson applies to the lines that this change adds.",))
    pieces = [piece for file in files for piece in pieces_of(file, contents.get(file.path))]
    found, gaps, problem = dict[tuple[str, int, str], Finding](), [], None
    for number, batch in enumerate(_batches(pieces)):
        if number == _MOST_QUESTIONS:
            problem = problem or "The change is too large to review whole. Review it a few commits at a time."
        if problem is None:
            listed = _rules_for(batch, rules)
            try:
                answer = ask(INSTRUCTIONS, review_data(batch, listed))
            except Unavailable as error:
                problem = str(error)
            else:
                found |= {(f.path, f.line, f.lesson_id): f for f in findings_in(answer, batch, listed)}
        gaps += [gap(piece.path, problem) for piece in batch if problem]
    return Review(**asdict(report_of(list(found.values()), gaps)))


def _batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    batch, size = list[Piece](), 0
    for piece in pieces:
        if batch and size + piece.size > _CHARACTERS_OF_CODE:
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += piece.size
    yield batch


def _rules_for(pieces: list[Piece], rules: Sequence[ReviewRule]) -> list[ReviewRule]:
    """All that apply while they fit, then the most repeated and the nearest."""
    paths = {piece.path for piece in pieces}
    applying = [rule for rule in rules if any(covers(rule.paths, rule.language, path) for path in paths)]
    added = ["\n".join(piece.added.values()) for piece in pieces]
    return [applying[at] for at in shortlist([rule.title for rule in applying], added, _MOST_RULES)]
