"""Remove an erased person from the outbox and the thumbs."""

import re

from sqlalchemy import delete, select

from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.remote.github.tables import Post, Thumb


def erase_person(db: Db, event: PersonErased) -> None:
    repo_id, login = event.repo.id, event.login
    db.execute(delete(Thumb).where(Thumb.repo_id == repo_id, Thumb.login == login))
    for entry in db.scalars(select(Post).where(Post.repo_id == repo_id)):
        text = f"{entry.body}\n{entry.posted_body}"
        quoted = {int(number) for number in re.findall(r"\bL-([0-9]{1,15})\b", text)}
        if login in text.lower().replace("\\", "") or quoted & event.lessons:
            entry.body = entry.posted_body = entry.marker  # only our copy; equal texts send nothing
