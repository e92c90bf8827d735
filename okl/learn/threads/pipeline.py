"""Threads in, lessons out: read, distil, match, decide."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, repeat

from okl.base.json import as_json
from okl.engine.embedding import load_embedder
from okl.engine.threads.chooser import HOPELESS
from okl.learn.threads.distil import Teaching, distil
from okl.learn.threads.placement import learn_from
from okl.platform.events import emit
from okl.platform.jobs.queue import enqueue
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.lessons.sources import source_changed, source_keyed
from okl.records.lessons.tables import Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.records.reviews.conversation import Conversation, ThreadKey, read_conversation

LEARN_THREAD = "learning.thread"


@dataclass(frozen=True)
class ThreadLearned:
    """A thread was read again, and its source is up to date. It may well have no lesson."""

    repo: Repo
    source: Source
    conversation: Conversation


def relearn(db: Db, key: ThreadKey, priority: int | None = None) -> None:
    enqueue(db, LEARN_THREAD, key, priority=priority)


def learn_threads(service: Service, keys: list[ThreadKey]) -> None:
    with service.read() as db:
        conversations = [found for key in sorted(keys) if (found := read_conversation(db, key))]
    with ThreadPoolExecutor(2) as pool:  # one thread words while the other waits for the model
        teachings = pool.map(distil, conversations, repeat(load_embedder()))
        taught = list(zip(conversations, teachings, strict=True))
    for repo_id, group in groupby(taught, lambda pair: pair[0].key.repo_id):
        with service.write() as db:
            repo = lock_repo(db, repo_id)
            for conversation, teaching in group:
                source = _save(db, repo, conversation, teaching)
                emit(db, ThreadLearned(repo, source, conversation))


def _save(db: Db, repo: Repo, conversation: Conversation, teaching: Teaching) -> Source:
    key, first = conversation.key, conversation.root or conversation.comments[0]
    remembered = conversation.remembered()
    speaker = remembered[0] if remembered and remembered[1] else first
    source = source_keyed(db, repo, key.kind, key.thread_id)
    before = _placement_inputs(source)
    source.pr, source.comment_id, source.url = conversation.pull.number, key.thread_id, first.url
    source.created_at, source.live = first.created_at, first.live
    source.author, source.revised_at = speaker.author, speaker.revised_at
    source.vouched, source.withdrawn = conversation.trusts(speaker), teaching.withdrawn
    source.wording = as_json(teaching.draft)
    source.chosen, source.confidence = teaching.verdict, teaching.confidence
    # Most replies change nothing that matching looks at.
    if _placement_inputs(source) != before or (source.point is None) != (teaching.point is None):
        learn_from(db, source, teaching.point)
    else:
        source_changed(db, source)
    return source


def _placement_inputs(source: Source) -> tuple[object, ...]:
    return source.wording, source.chosen, source.withdrawn, source.confidence < HOPELESS
