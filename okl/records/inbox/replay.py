"""Put recorded deliveries in the inbox, marked so that okl never posts about them."""

from collections.abc import Iterable

from msgspec import Struct

from okl.base.errors import OklError
from okl.platform.service import Service
from okl.records.inbox.receive import check, is_from_erased_repo, store
from okl.records.inbox.recordings import Recorded


class Replayed(Struct):
    stored: int
    # Why a delivery was refused, by its line in the batch.
    refused: dict[int, str]
    repos: list[str]


def replay(service: Service, recordings: Iterable[tuple[int, Recorded]]) -> Replayed:
    checked, refused = {}, {}
    for line, recorded in recordings:
        try:
            if delivery := check(recorded.event, str(recorded.delivery or ""), bytes(recorded.payload)):
                checked[line] = delivery
        except OklError as error:
            refused[line] = str(error)
    with service.write() as db:
        for line in [line for line, delivery in checked.items() if is_from_erased_repo(db, delivery)]:
            name = checked.pop(line).repo_name
            refused[line] = f"{name} was erased. `okl github add {name}` lets it back in."
        store(db, checked.values(), live=False)
    return Replayed(
        len(checked), refused, sorted({each.repo_name for each in checked.values() if each.repo_name})
    )
