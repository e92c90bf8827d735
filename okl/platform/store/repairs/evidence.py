"""Take back fixes that were none, strangers' remedies, and fingerprints made of a banner alone."""

import io
import re
from typing import Any

import sqlalchemy as sa
from alembic import op

from okl.base.text.secrets import REDACTED
from okl.engine.ci.explain import explain
from okl.platform.store.repairs.jobs import enqueue

_WRITERS = ("OWNER", "MEMBER", "COLLABORATOR")
_WORD = re.compile(r"[^\W\d]\w*")


def take_back_false_evidence(tables: Any) -> None:
    _review_fixes(tables)
    _review_fingerprints(tables)


def _review_fixes(tables: Any) -> None:
    sources, pulls = tables["sources"], tables["pulls"]
    its_pull = (pulls.c.repo_id == sources.c.repo_id) & (pulls.c.number == sources.c.pr)
    fixed = sa.select(sources, pulls.c.association).join(pulls, its_pull).where(sources.c.fixed_code != "")
    for source in op.get_bind().execute(fixed).all():
        wording = source.wording or {}
        before = (wording.get("example") or {}).get("before") or ""
        seen = _WORD.findall(f"{wording.get('title')} {wording.get('body')} {before}")
        is_vouched = source.association in _WRITERS or set(_WORD.findall(source.fixed_code)) <= set(seen)
        is_false = REDACTED in before and REDACTED in source.fixed_code
        if is_false or not is_vouched:
            _change_source(tables, source.id, fixed_code=None, applied=not is_false)


def _review_fingerprints(tables: Any) -> None:
    """Each failure moves to a family of its own, and settling its commit lets it teach afresh."""
    results, failures = tables["ci_results"], tables["ci_failures"]
    for table in (results, failures):
        for row_id in op.get_bind().scalars(sa.select(table.c.id).where(table.c.fingerprint != "")).all():
            row = op.get_bind().execute(sa.select(table).where(table.c.id == row_id)).one()
            if not (row.family and (told := _told_apart(row.explanation))):
                continue
            new = {"explanation": told, "fingerprint": told["fingerprint"], "family": told["fingerprint"]}
            if table is results:
                op.execute(results.update().where(results.c.id == row.id).values(new))
                enqueue(tables["jobs"], "ci.settle", f"{row.repo_id}:{row.sha}")
                continue
            twin = sa.select(failures.c.id).filter_by(repo_id=row.repo_id, sha=row.sha, family=new["family"])
            if op.get_bind().scalar(twin) in (None, row.id):
                op.execute(failures.update().filter_by(id=row.id).values(topic=None, source_id=None, **new))
            if row.source_id:
                _change_source(tables, row.source_id, withdrawn=True, verdict="skip", fingerprint=None)


def _told_apart(log: Any) -> dict[str, Any] | None:
    """The excerpt holds the lines under a banner. None where the causes were not banners."""
    found = explain(io.BytesIO("\n".join(line["text"] for line in log["excerpt"]).encode()))
    banners = tuple(f"{cause.rstrip('.;')}: " for cause in log["causes"])
    if not any(cause.startswith(banners) and cause not in log["causes"] for cause in found.causes):
        return None
    return {**log, "fingerprint": found.fingerprint, "causes": found.causes}


def _change_source(tables: Any, source_id: int, **values: object) -> None:
    sources = tables["sources"]
    op.execute(sources.update().where(sources.c.id == source_id).values(values))
    if lesson_id := op.get_bind().scalar(sa.select(sources.c.lesson_id).where(sources.c.id == source_id)):
        enqueue(tables["jobs"], "lessons.refresh", str(lesson_id))
