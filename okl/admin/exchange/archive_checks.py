"""An export may have been edited, so it is checked and cleaned like any other input."""

from functools import cache
from typing import Annotated, Any, Literal, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import ColumnDefault

from okl.admin.exchange.archive import LOCAL, VERSION, Archive, Archived, Row
from okl.base.errors import Invalid
from okl.base.fields import Number, web_address
from okl.base.json import as_json
from okl.base.text.sanitise import clean_prose, clean_value
from okl.engine.commands.parser import Command
from okl.engine.detectors.values import Backtest, Origin, Outcome
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector, Level
from okl.engine.lessons.ids import lesson_number
from okl.engine.lessons.validation import checked_draft, checked_fields
from okl.engine.lessons.values import Checked, Draft, Retirement, State, Verdict
from okl.platform.store.base import Base
from okl.records.detectors.tables import StoredDetector
from okl.records.lessons.history import EARLIER_DETECTOR
from okl.records.lessons.links import LinkKind
from okl.records.lessons.readings import Reading
from okl.records.lessons.tables import WORDED_BY, WORDING, HistoryEntry, Lesson, Link, Signal, Source
from okl.records.reviews.tables import Comment, Pull

_Time = Annotated[float, Meta(ge=-1, le=10**11)]
_BOUNDED: dict[Any, Any] = {
    int: Number,
    int | None: Number | None,
    float: _Time,
    float | None: _Time | None,
}
_NARROWER: dict[type[Base], dict[str, Any]] = {
    Lesson: {
        "id": Annotated[int, Meta(ge=1, le=10**12)],
        "state": State,
        "checked": Checked,
        "moves": dict[str, list[str]] | None,
    },
    Source: {
        "chosen": Verdict,
        "verdict": Verdict,
        "wording": Draft | None,
        "worded_by": Literal[WORDED_BY],
        "reading": Reading | None,
    },
    Comment: {"commands": list[Command] | None},
    Link: {"kind": LinkKind},
    Pull: {"state": Literal["open", "merged", "closed"]},
    StoredDetector: {
        "spec": Detector | None,
        "origin": Origin,
        "outcome": Outcome | None,
        "backtest": Backtest | None,
        "ordered": Level | None,
        "level": Level,
    },
}
# The first release did not export these, nor any column that has a server default.
_LATER = {"moves": (None,), "reading": (None,), "digest": ("",)}


def checked_archive(archive: Archive) -> Archive:
    if archive.version > VERSION:
        raise Invalid(f"It was exported by a newer okl (format {archive.version}). Upgrade okl to import it.")
    lessons = []
    for number, archived in enumerate(archive.lessons, 1):
        try:
            lessons.append(_checked(archived))
        except msgspec.ValidationError as error:
            raise Invalid(f"Lesson number {number} is not valid: {error}.") from None
    ids = [each.lesson["id"] for each in lessons]
    keys = [(source["kind"], source["key"]) for each in lessons for source in each.sources]
    if len(set(ids)) != len(ids) or len(set(keys)) != len(keys):
        raise Invalid("It holds a lesson or a source twice.")
    return msgspec.structs.replace(
        archive, lessons=lessons, pulls=[_row(Pull, pull) for pull in archive.pulls]
    )


def _checked(archived: Archived) -> Archived:
    lesson = _row(Lesson, archived.lesson)
    lesson |= _worded({name: lesson[name] for name in WORDING})
    if moves := lesson["moves"]:
        lesson["moves"] = {old: checked_fields({"paths": new})["paths"] for old, new in moves.items()}
    sources = [_row(Source, source) for source in archived.sources]
    for source in sources:
        source["wording"] = source["wording"] and _worded(source["wording"])
        if (reading := source["reading"]) and reading["draft"]:
            reading["draft"] = _worded(reading["draft"])
    signals = [_row(Signal, signal) for signal in archived.signals]
    for signal in signals:
        _check_value(signal)
    history = [_row(HistoryEntry, change) for change in archived.history]
    for change in (change for change in history if change["action"] == "text"):
        earlier = _worded({name: lesson[name] for name in WORDING} | change["before"])
        change["before"] = {name: earlier[name] for name in WORDING if name in change["before"]}
    for change in (change for change in history if change["before"].get(EARLIER_DETECTOR)):
        change["before"][EARLIER_DETECTOR] = _detector(change["before"][EARLIER_DETECTOR])
    detector = archived.detector and _detector(archived.detector)
    comments = [_row(Comment, comment) for comment in archived.comments]
    for comment in comments:
        comment.update(body=clean_prose(comment["body"]), live=False, commands_done=True)
    links = [_row(Link, link) for link in archived.links]
    return Archived(lesson, sources, comments, signals, history, links, detector)


def _detector(given: Row) -> Row:
    if (detector := _row(StoredDetector, given))["spec"]:
        validate(msgspec.convert(detector["spec"], Detector))
    return detector


def _worded(fields: Row) -> Row:
    worded: Row = as_json(checked_draft(msgspec.convert(fields, Draft)))
    return worded


def _check_value(signal: Row) -> None:
    if signal["kind"] == "hold":
        msgspec.convert(signal["value"], State)
    elif signal["kind"] == "retire":
        retirement, _, successor = signal["value"].partition(" by ")
        msgspec.convert(retirement, Retirement)
        lesson_number(successor or "1")


def _row(table: type[Base], given: Row) -> Row:
    row: Row = as_json(msgspec.convert(clean_value(given), _shape(table)))
    return row | {"url": web_address(row["url"])} if "url" in row else row


@cache
def _shape(table: type[Base]) -> type[Struct]:
    """The table's portable columns, with the types that its model declares."""
    hints = get_type_hints(table)
    columns = Base.metadata.tables[table.__tablename__].columns
    types = {column.name: get_args(hints[column.name])[0] for column in columns if column.name not in LOCAL}
    types = {name: _BOUNDED.get(kind, kind) for name, kind in types.items()} | _NARROWER.get(table, {})
    defaults = _LATER | {
        c.name: (c.default.arg,) for c in columns if c.server_default and isinstance(c.default, ColumnDefault)
    }
    fields: list[Any] = [(name, kind, *defaults.get(name, ())) for name, kind in types.items()]
    return msgspec.defstruct(table.__name__, fields, kw_only=True)
