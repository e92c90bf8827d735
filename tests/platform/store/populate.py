"""Write the fixture for a schema that is about to be released: python -m tests.platform.store.populate"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from okl.admin.backup import back_up
from okl.platform.store.migrate import revision_of
from tests.support.deliveries import REPEATS, Pull, merged_advice
from tests.support.harness import InProcess

RELEASED = Path(__file__).with_name("released")
KEY = {"OKL_ENCRYPTION_KEY": "the fixtures' own key"}


def populate(okl):
    """Something in every corner that users fill, with no GitHub."""
    for number, wording in enumerate(REPEATS[:2], 1):
        okl.send(*merged_advice(number, wording))
    okl.send(Pull("acme/shop", 5).comment("/okl remember Écris le journal des changements."))
    okl.send(*merged_advice(1, repo="acme/blog", association="NONE"))
    blocker = okl.record(
        "Leave no FIXME", paths=["src/"], detector={"kind": "regex", "pattern": "FIXME", "level": "block"}
    )
    okl.post(f"/lessons/{blocker}/share")
    okl.post(
        f"/lessons/{okl.record('Leave few FIXMEs')}/retire",
        {"kind": "replaced", "reason": "stricter", "by": blocker},
    )
    okl.call("PATCH", "/lessons/L-1", {"title": "Run programs without a shell"})
    okl.post(
        "/import",
        {
            "repo": "acme/shop",
            "files": [{"name": "AGENTS.md", "content": "- Keep functions short"}],
            "apply": True,
        },
    )
    okl.post(
        "/proposals/record",
        {"repo": "acme/shop", "lesson": {"title": "Close cursors with a context manager"}, "branch": "fix"},
    )
    okl.post("/repo/trust", {"repo": "acme/shop", "login": "kim"})
    okl.post("/repo/settings", {"repo": "acme/shop", "settings": {"replies": "commands"}})
    okl.post("/outcomes", {"repo": "acme/shop", "lesson_id": "L-1", "outcome": "helped"})
    okl.advance(120)
    return okl.token("reader", "acme/shop")


def as_users_see_it(okl):
    return {repo: [okl.show(lesson["id"]) for lesson in okl.lessons(repo)] for repo in okl.get("/repos")}


if __name__ == "__main__":
    with TemporaryDirectory() as home, InProcess(home, **KEY) as okl:
        populate(okl)
        with okl.service.engine.connect() as connection:
            name = revision_of(connection)
        back_up(okl.service.engine, okl.service.settings, RELEASED / f"{name}.backup.gz")
        (RELEASED / f"{name}.json").write_text(
            json.dumps(as_users_see_it(okl), indent=1, ensure_ascii=False) + "\n"
        )
