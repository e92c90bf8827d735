"""Which lesson each written rule is. A number alone does not say: another store may have given it out."""

import re
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import select

from okl.admin.rulebook.memory import Memory
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.engine.rulebook.values import NUMBERED, Account, Ledger, Rulebook
from okl.platform.store.session import Db
from okl.records.followed.planning import known_entries
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo


def number_in(key: str) -> int | None:
    return int(key[2:]) if re.fullmatch(NUMBERED, key) else None


def holders(threads: Iterable[str], sources: dict[str, Source]) -> list[int]:
    """The lessons that these threads belong to, the one with most of them first."""
    held = Counter(sources[name].lesson_id for name in threads if name in sources)
    return [lesson_id for lesson_id, _ in held.most_common() if lesson_id]


def match(
    db: Db, repo: Repo, book: Rulebook, ledger: Ledger, memory: Memory, sources: dict[str, Source]
) -> dict[str, int]:
    """Leaves out the rules that are new to this store."""
    lessons = {each.id: each for each in db.scalars(select(Lesson).filter_by(repo_id=repo.id))}
    usable = {
        number: each.title for number, each in lessons.items() if each.released and not each.replaced_by
    }
    titled = {title: number for number, title in usable.items()}
    followed = known_entries(db, repo.id, RULEBOOK_FILE)
    found = {key: followed[key].lesson_id for key in book.rules if key in followed}
    holding = {key: holders(ledger.rules.get(key, Account()).threads, sources) for key in book.rules}
    for key, rule in book.rules.items():
        if key not in found and (own := lessons.get(memory.lessons.get(key, 0))):
            is_it = not holding[key] or own.id in holding[key] or own.title == rule.title
            found |= {key: own.id} if is_it and own.id not in found.values() else {}
    for key, rule in book.rules.items():
        likely = [titled.get(rule.title), *holding[key]] if key not in found else []
        if number := next((each for each in likely if each in usable and each not in found.values()), None):
            found[key] = number
    return found
