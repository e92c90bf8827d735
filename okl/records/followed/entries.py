"""What a followed file says of one lesson."""

import hashlib
from typing import Any, Literal

import msgspec
from msgspec import Struct

from okl.base.json import as_json
from okl.engine.lessons.values import Draft
from okl.records.detectors.changes import NewDetector
from okl.records.lessons.tables import WORDING

EntryState = Literal["active", "candidate", "disabled", "retired"]
FIELDS = (*WORDING, "state", "detector")


class Entry(Struct, frozen=True, kw_only=True):
    """`draft` has passed `checked_draft`."""

    key: str  # stays the same while the entry is edited
    draft: Draft
    state: EntryState = "active"
    detector: NewDetector | None = None
    # The lesson that it speaks of. If the store has no lesson with this id, the new one takes it.
    lesson_id: int | None = None
    # It only agrees with that lesson, which keeps its own words and outlives the entry.
    confirms: bool = False
    place: str = ""  # such as "line 12", for the history

    @property
    def values(self) -> dict[str, Any]:
        return {**as_json(self.draft), "state": self.state, "detector": as_json(self.detector)}


class EntryChange(Struct, kw_only=True):
    """`entry` is None for one that left the file. A new lesson has its id once the change is made."""

    key: str
    kind: Literal["new", "edited", "confirmed", "same", "retired", "released"]
    lesson_id: int | None
    entry: Entry | None = None
    fields: tuple[str, ...] = ()


def digests(values: dict[str, Any]) -> dict[str, str]:
    return {name: hashlib.sha256(msgspec.json.encode(each)).hexdigest()[:12] for name, each in values.items()}
