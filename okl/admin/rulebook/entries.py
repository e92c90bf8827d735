"""A written rule as an entry of a followed file."""

from hashlib import sha256

from msgspec.structs import asdict

from okl.engine.rulebook.values import Account, WrittenRule
from okl.records.detectors.changes import NewDetector
from okl.records.followed.entries import Entry


def entry_of(key: str, rule: WrittenRule, account: Account | None, lesson_id: int | None) -> Entry:
    detector = None
    if written := rule.detector:
        detector = NewDetector(**asdict(written))
        detector.paths = list(written.paths) or None
        if account and written.level == account.detector == "shadow":
            detector.level = None  # nobody put it there, so it may still earn a level
    return Entry(
        key=key, draft=rule.draft, state=rule.state, detector=detector, lesson_id=lesson_id, place=key
    )


def words_of(rule: WrittenRule) -> str:
    return sha256(f"{rule.title}\n{rule.reason}".encode()).hexdigest()[:8]
