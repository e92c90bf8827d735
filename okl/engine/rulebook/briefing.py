"""A rulebook as the ranker takes it."""

from calendar import timegm
from functools import lru_cache

import msgspec
from msgspec.structs import asdict

from okl.engine.briefing.features import features_of
from okl.engine.briefing.model import load_model
from okl.engine.briefing.offline import Snapshot
from okl.engine.briefing.values import Citation, Entry
from okl.engine.rulebook.values import Rulebook, WrittenRule

_BEYOND_ANY_STORE = 10**12


def snapshot_of(book: Rulebook) -> bytes:
    model = load_model()
    entries = [entry_of(key, rule, position) for position, (key, rule) in enumerate(book.live.items())]
    held = [(e, features_of(e.title, e.body, [e.example] if e.example else [], model)) for e in entries]
    return msgspec.msgpack.encode(Snapshot("", model.version, held))


def entry_of(key: str, rule: WrittenRule, position: int = 0) -> Entry:
    return Entry(
        **asdict(rule.draft),
        id=key,
        number=_BEYOND_ANY_STORE + position,
        state=rule.state,
        sources=tuple(Citation(None, None, link) for link in rule.sources),
        cited_paths=(rule.example.path,) if rule.example and rule.example.path else (),
        seen=rule.seen,
        fingerprints=rule.failures,
        covered=bool(rule.checked),
        approved=not rule.seen,
        worded=True,  # a maintainer merged these words
        raised_at=timegm(rule.last_seen.timetuple()) if rule.last_seen else 0,
        raised_on=rule.seen_in,
    )


@lru_cache(maxsize=1)
def with_snapshot(committed: bytes, servers: bytes) -> bytes:
    """A server's last snapshot, and the committed rules that it lacks."""
    own = msgspec.msgpack.decode(committed, type=Snapshot)
    try:
        both = msgspec.msgpack.decode(servers, type=Snapshot)
    except msgspec.DecodeError:
        return committed
    known = {name for entry, _ in both.lessons for name in (entry.id, entry.title)}
    both.lessons += [pair for pair in own.lessons if known.isdisjoint((pair[0].id, pair[0].title))]
    return msgspec.msgpack.encode(both) if both.model == own.model else committed
