"""Put recorded deliveries in the inbox, marked so that okl never posts about them."""

from collections.abc import Iterable

from msgspec import Struct

from okl.base.errors import OklError
from okl.platform.service import Service
from okl.records.inbox.receive import check, store
from okl.records.inbox.recordings import Recorded


class Replayed(Struct):
    stored: int
    # Why a delivery was refused, by its line in the batch.
    refused: dict[int, str]
    repos: list[str]


def replay(service: Service, recordings: Iterable[tuple[int, Recorded]]) -> Replayed:
    checked, refused = [], {}
    for line, recorded in recordings:
        try:
            if delivery := check(recorded.event, str(recorded.delivery or ""), bytes(recorded.payload)):
                checked.append(delivery)
        except OklError as error:
            refused[line] = str(error)
    with service.write() as db:
        store(db, checked, live=False)
    return Replayed(len(checked), refused, sorted({each.repo_name for each in checked if each.repo_name}))
