"""One lesson as the rulebook and the ledger hold it."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from okl.admin.rulebook.entries import words_of
from okl.engine.briefing.values import Entry
from okl.engine.gate.values import Detector
from okl.engine.lessons.values import COVERED
from okl.engine.rulebook.reading import cleaned
from okl.engine.rulebook.values import Account, Link, WrittenDetector, WrittenRule
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.tables import Lesson

_MOST_SHOWN = 3


def rule_of(
    lesson: Lesson, entry: Entry, detector: Detector | None, before: WrittenRule | None, unfetched: int
) -> WrittenRule:
    """`before` is the committed rule. It was raised on `unfetched` pull requests that this store lacks."""
    before = before or WrittenRule(title="")
    # A store that began with the rulebook has no news of a rule until its count grows.
    is_as_before = lesson.origin == "import" and 0 < before.seen >= lesson.seen + unfetched
    fields: dict[str, Any] = asdict(lesson.draft) | {"state": lesson.state, "note": before.note}
    fields["reason"] = fields.pop("body")
    fields["example"] = msgspec.to_builtins(entry.example)
    links = [each.url for each in entry.sources if _is_link(each.url)]
    fields |= {
        "seen": lesson.seen + unfetched,
        "last_seen": datetime.fromtimestamp(entry.raised_at, UTC).date() if entry.raised_at else None,
        "seen_in": _latest(*entry.raised_on, *before.seen_in * (lesson.origin == "import")),
        "sources": _latest(*links, *before.sources * bool(unfetched)),
        "checked": lesson.checked if lesson.checked in COVERED else "" if lesson.checked else before.checked,
        "failures": sorted({*entry.fingerprints, *before.failures}),
        "formerly": sorted({*before.formerly, *(detector.formerly if detector else ())}),
    }
    if is_as_before:
        fields |= {name: getattr(before, name) for name in ("seen", "last_seen", "seen_in", "sources")}
    rule = cleaned(msgspec.convert(fields, WrittenRule))
    return replace(rule, detector=detector and _written(detector, rule, before.detector))


def account_of(
    lesson: Lesson,
    rule: WrittenRule,
    stored: StoredDetector | None,
    before: Account | None,
    threads: list[str],
) -> Account:
    detector: Any = ""
    if stored and stored.spec is None:
        detector = "removed"
    elif stored and rule.detector:
        detector = (
            "set" if stored.ordered and (before is None or before.detector != stored.level) else stored.level
        )
    words = "" if is_a_persons(lesson, rule, before) else words_of(rule)
    return Account(words=words, detector=detector, threads=tuple(threads))


def is_a_persons(lesson: Lesson, rule: WrittenRule, before: Account | None) -> bool:
    """Its words are not as okl last wrote them, and a person may have had a hand in them."""
    is_touched = lesson.recorded_by is not None or not {"title", "body"}.isdisjoint(lesson.edited)
    return is_touched and (before is None or before.words != words_of(rule))


def _written(detector: Detector, rule: WrittenRule, before: WrittenDetector | None) -> WrittenDetector:
    """What it shares with its rule is left out, so that scoping the rule scopes it too."""
    is_implied = detector.language == rule.language and not (before and before.language)
    return WrittenDetector(
        kind=detector.kind,
        pattern=detector.pattern,
        level=detector.level,
        language=None if is_implied and detector.kind != "companion" else detector.language,
        paths=() if detector.paths == rule.paths or detector.kind == "frozen" else detector.paths,
        within=detector.within,
        unless=detector.unless,
    )


def _latest(*items: str) -> list[str]:
    return list(dict.fromkeys(items))[:_MOST_SHOWN]


def _is_link(url: str) -> bool:
    try:
        return bool(msgspec.convert(url, Link))
    except msgspec.ValidationError:
        return False
