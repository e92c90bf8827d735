"""Redact the secrets that earlier rules let through."""

from collections.abc import Callable, Iterator
from typing import Any

import re2
import sqlalchemy as sa
from alembic import op

from okl.base.text.secrets import REDACTED, redact, secrets_in
from okl.platform.store.repairs.jobs import enqueue

_TEXTS = {
    "lessons": ("title", "body", "example", "reason"),
    "sources": ("wording", "fixed_code"),
    "changes": ("cause", "before", "after"),
    "signals": ("note",),
    "comments": ("body", "commands", "diff_hunk"),
    "pulls": ("title",),
    "proposed_changes": ("fields", "reason"),
    "detectors": ("backtest", "reason"),
    "findings": ("note",),
    "proofs": ("runs",),
    "proof_runs": ("command", "output"),
    "ci_results": ("explanation",),
    "ci_failures": ("explanation", "examined"),
    "github_posts": ("body",),
    "llm_answers": ("answer",),
    "jobs": ("error",),
}
_ROWS_AT_ONCE = 1000
_LONGEST_KNOWN = 60  # a longer one is recognised by itself


def redact_stored_secrets(tables: Any) -> None:
    clean = _cleaner(tables)
    changed = {name: _clean_table(tables[name], clean) for name in _TEXTS}
    # A pattern that was drafted from a secret quotes it. Redacted, it would match other code.
    detectors = tables["detectors"]
    for row in op.get_bind().execute(sa.select(detectors).where(detectors.c.origin != "person")).all():
        if _cleaned(row.spec, clean) != row.spec:
            op.execute(detectors.delete().where(detectors.c.lesson_id == row.lesson_id))
            changed["detectors"].append(row)
    shown = (row.lesson_id for name in ("sources", "detectors", "proofs") for row in changed[name])
    for lesson_id in {*shown, *(row.id for row in changed["lessons"])} - {None}:
        _publish(tables, lesson_id)
    for post in changed["github_posts"]:
        enqueue(tables["jobs"], "github.send", f"{post.repo_id}:{post.id}", lane="github")


def _cleaner(tables: Any) -> Callable[[str], str]:
    """A title or a comment may quote, without its name, a secret that only its code gives away."""
    known: set[str] = set()

    def note(text: str) -> str:
        known.update(value for value in secrets_in(text) if len(value) < _LONGEST_KNOWN)
        return text

    for name in ("comments", "lessons", "ci_failures"):
        for row in _rows(tables[name]):
            _cleaned([getattr(row, column) for column in _TEXTS[name]], note)
    if not known:
        return redact
    quoted = re2.compile("|".join(map(re2.escape, sorted(known, key=len, reverse=True))))
    return lambda text: str(quoted.sub(REDACTED, redact(text)))


def _clean_table(table: sa.Table, clean: Callable[[str], str]) -> list[Any]:
    changed = []
    for row in _rows(table):
        old = {column: getattr(row, column) for column in _TEXTS[table.name]}
        if new := {column: value for column, value in _cleaned(old, clean).items() if value != old[column]}:
            its_key = (column == getattr(row, column.name) for column in table.primary_key)
            op.execute(table.update().where(*its_key).values(new))
            changed.append(row)
    return changed


def _rows(table: sa.Table) -> Iterator[Any]:
    """A page at a time, with no cursor left open while rows are changed."""
    key = list(table.primary_key)
    query = page = sa.select(table).order_by(*key).limit(_ROWS_AT_ONCE)
    while rows := op.get_bind().execute(page).all():
        yield from rows
        page = query.where(sa.tuple_(*key) > tuple(getattr(rows[-1], column.name) for column in key))


def _cleaned(value: Any, clean: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _cleaned(each, clean) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each, clean) for each in value]
    return clean(value) if isinstance(value, str) else value


def _publish(tables: Any, lesson_id: int) -> None:
    """A new version is what makes indexes and clients' snapshots drop their copies."""
    names = ("lessons", "repos", "organisations", "briefing_entries")
    lessons, repos, organisations, entries = (tables[name] for name in names)
    lesson = op.get_bind().execute(sa.select(lessons).where(lessons.c.id == lesson_id)).one()
    its_repo = repos.c.id == lesson.repo_id
    op.execute(repos.update().where(its_repo).values(version=repos.c.version + 1))
    version = sa.select(repos.c.version).where(its_repo).scalar_subquery()
    op.execute(lessons.update().where(lessons.c.id == lesson_id).values(version=version))
    shared = organisations.update().where(organisations.c.name == lesson.shared_with)
    op.execute(shared.values(version=organisations.c.version + 1))
    op.execute(entries.delete().where(entries.c.lesson_id == lesson_id))
