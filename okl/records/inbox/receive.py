"""Check a delivery and put it in the inbox. Webhooks, replay, backfill and polling all come through here."""

import hashlib
import hmac
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Executable

from okl.base.errors import Invalid, TooLarge
from okl.base.text.sanitise import clean_code
from okl.platform.jobs.queue import BULK, LIVE, enqueue
from okl.platform.store.session import Db, upsert_in
from okl.records.inbox.erased_people import without_erased_people
from okl.records.inbox.handlers import handlers_for
from okl.records.inbox.tables import Delivery
from okl.records.repos.registry import Described, is_erased

LARGEST_DELIVERY = 25 * 1024 * 1024  # GitHub's own cap


class _Dated(Struct):
    updated_at: datetime | None = None


class _Action(Struct):
    action: str = ""


class Envelope(Struct):
    """What the events that okl uses have in common."""

    repository: Described | None = None
    pull_request: _Dated | None = None
    issue: _Dated | None = None
    comment: _Dated | None = None


class Checked(NamedTuple):
    digest: bytes
    guid: str
    event: str
    action: str
    body: bytes
    github_repo_id: int | None = None
    repo_name: str | None = None


decode_envelope = msgspec.json.Decoder(Envelope).decode
_decode_action = msgspec.json.Decoder(_Action).decode


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    expected = "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex()
    return hmac.compare_digest(expected.encode(), signature.encode())


def check(event: str, guid: str, body: bytes) -> Checked | None:
    """Refuses a malformed body. Returns None for an event that okl does not use."""
    if len(body) > LARGEST_DELIVERY:
        raise TooLarge("The payload is larger than GitHub's limit of 25 MB.")
    try:
        action = _decode_action(body).action
        if not (handlers := handlers_for(event, action)):
            return None
        repository = decode_envelope(body).repository
        if repository is None and all(handler.needs_repo for handler in handlers):
            raise Invalid(f"The {event} payload names no repository.")
        for handler in handlers:
            handler.decoder.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Invalid(f"The body is not a valid {event[:40]} payload: {error}.") from None
    except RecursionError:
        raise Invalid("The body is nested too deeply.") from None
    digest = hashlib.sha256(f"{event} {guid} ".encode() + body).digest()[:16]
    guid, action = (text[:100] if text.isprintable() else clean_code(text[:100]) for text in (guid, action))
    named = (repository.id, repository.full_name) if repository else ()
    return Checked(digest, guid, event, action, body, *named)


def store(db: Db, deliveries: Iterable[Checked], *, live: bool) -> None:
    """A delivery seen before is handled again, which is harmless and mends one that had failed."""
    unique = {
        each.digest: each._asdict() | {"live": live, "received_at": db.now}
        for each in _admitted(db, deliveries)
    }
    if not unique:
        return
    # Web processes that got the same deliveries must lock them in the same order.
    rows = [unique[digest] for digest in (sorted(unique) if live else unique)]
    for delivery_id in db.connection().execute(_upsert(db.dialect), rows).scalars():
        enqueue(db, "inbox.handle", f"{delivery_id:012}", priority=LIVE if live else BULK)


@cache
def _upsert(dialect: str) -> Executable:
    insert = upsert_in(dialect, Delivery)
    again = {"live": Delivery.live | insert.excluded.live, "handled_at": None}
    return insert.on_conflict_do_update(index_elements=["digest"], set_=again).returning(Delivery.id)


def _admitted(db: Db, deliveries: Iterable[Checked]) -> Iterator[Checked]:
    """What was erased must not reach the disk again."""
    for delivery in deliveries:
        if not is_from_erased_repo(db, delivery) and (body := without_erased_people(db, delivery.body)):
            yield delivery._replace(body=body)


def is_from_erased_repo(db: Db, delivery: Checked) -> bool:
    return delivery.github_repo_id is not None and is_erased(
        db, delivery.github_repo_id, delivery.repo_name or ""
    )


def receive(db: Db, event: str, guid: str, payload: object, *, live: bool) -> None:
    """For deliveries that okl builds itself from GitHub's listings."""
    if checked := check(event, guid, msgspec.json.encode(payload)):
        store(db, [checked], live=live)
