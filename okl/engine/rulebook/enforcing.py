"""A rulebook as the gate and a review take it."""

from msgspec.structs import replace

from okl.engine.gate.values import Detector, fix_of
from okl.engine.review.values import LONGEST_REASON, ReviewRule, precedent
from okl.engine.rulebook.reading import detector_of
from okl.engine.rulebook.values import Rulebook


def detectors_in(book: Rulebook) -> tuple[Detector, ...]:
    return tuple(
        replace(
            detector,
            lesson_id=key,
            title=rule.title,
            fix=fix_of(rule.reason, rule.example.after if rule.example else None),
            url=next(iter(rule.sources), None),
            formerly=rule.formerly,
        )
        for key, rule in book.live.items()
        if (detector := detector_of(rule)) and detector.level != "shadow"
    )


def review_rules_in(book: Rulebook) -> list[ReviewRule]:
    """What people wrote, then the most repeated."""
    ordered = sorted(book.live.items(), key=lambda pair: (pair[1].seen > 0, -pair[1].seen, pair[1].title))
    return [
        ReviewRule(
            id=key,
            title=rule.title,
            reason=rule.reason[:LONGEST_REASON],
            paths=rule.paths,
            language=rule.language,
            url=next(iter(rule.sources), None),
            precedents=(precedent(example),) if (example := rule.draft.example) else (),
        )
        for key, rule in ordered
        if rule.kind != "ci"
    ]
