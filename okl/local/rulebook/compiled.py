"""A rulebook in the forms that hooks use. Parsing and cleaning it outlasts a hook's other work, so each is kept."""

from __future__ import annotations

import json
import os
from binascii import crc32
from contextlib import suppress

from okl.base.errors import NotFound
from okl.base.home import home, write_private
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.local.client.config import Config
from okl.local.client.snapshot import SNAPSHOT, read_snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from okl.engine.gate.values import Detector
    from okl.engine.review.values import ReviewRule
    from okl.engine.rulebook.values import Rulebook


def parsed(content: bytes) -> Rulebook:
    from okl.engine.rulebook.reading import read_rulebook, text_in
    from okl.engine.rulebook.values import Rulebook

    return read_rulebook(text_in(content)) if content else Rulebook("", {})


def lessons_at_hand(config: Config, rulebook: bytes | None) -> tuple[bytes | None, float | None]:
    """All that can be briefed with no server, and the time of the server's snapshot if that is part of it."""
    stored = read_snapshot(config, SNAPSHOT) if rulebook is None or config.has_token else None
    if rulebook is None:
        return stored or (None, None)
    committed = _as_snapshot(config.root, rulebook)
    if stored is None:
        return committed, None
    from okl.engine.rulebook.briefing import with_snapshot

    return with_snapshot(committed, stored[0]), stored[1]


def _as_snapshot(root: str | None, content: bytes) -> bytes:
    from okl.engine.briefing.model import load_model

    def make() -> bytes:
        from okl.engine.rulebook.briefing import snapshot_of

        return snapshot_of(parsed(content))

    return _kept(root, "briefing", b"%d %b" % (load_model().version, content), make)


def as_detectors(root: str | None, content: bytes) -> tuple[Detector, ...]:
    import msgspec

    from okl.engine.gate.values import Detector

    def make() -> bytes:
        from okl.engine.rulebook.enforcing import detectors_in

        return msgspec.json.encode(detectors_in(parsed(content)))

    return msgspec.json.decode(_kept(root, "gate", content, make), type=tuple[Detector, ...])


def as_review_rules(root: str | None, content: bytes) -> list[ReviewRule]:
    import msgspec

    from okl.engine.review.values import ReviewRule

    def make() -> bytes:
        from okl.engine.rulebook.enforcing import review_rules_in

        return msgspec.json.encode(review_rules_in(parsed(content)))

    return msgspec.json.decode(_kept(root, "review", content, make), type=list[ReviewRule])


def described(root: str | None, content: bytes, name: str) -> str:
    def make() -> bytes:
        from okl.local.rulebook.lookup import descriptions

        return json.dumps(descriptions(parsed(content))).encode()

    known: dict[str, str] = json.loads(_kept(root, "descriptions", content, make))
    if text := known.get(wanted := name.strip().upper()) or known.get(f"L-{wanted.removeprefix('L')}"):
        return text
    raise NotFound(f"{RULEBOOK_FILE} has no rule {name[:60]} on the default branch.")


def _kept(root: str | None, form: str, source: bytes, make: Callable[[], bytes]) -> bytes:
    """Installing another okl changes this module's time, and so makes it afresh."""
    from hashlib import sha256

    path = os.path.join(home(), "cache", f"rulebook-{crc32(os.fsencode(root or '')):08x}", form)
    tag = sha256(b"%d %b" % (os.stat(__file__).st_mtime_ns, source)).digest()
    with suppress(OSError), open(path, "rb") as file:
        if file.read(len(tag)) == tag:
            return file.read()
    made = make()
    with suppress(OSError):  # a read-only home costs only time
        write_private(path, tag + made)
    return made
