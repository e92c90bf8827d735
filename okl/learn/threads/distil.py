"""What one conversation teaches. This is the slow step, so it runs outside any transaction."""

from msgspec import Struct
from msgspec.structs import replace

from okl.engine.embedding import Embedder
from okl.engine.lessons.values import Draft, Verdict
from okl.engine.threads.chooser import HOPELESS, choose
from okl.engine.threads.matching import Point, point_of
from okl.engine.threads.wording import stands_alone, word, word_text
from okl.records.reviews.conversation import Conversation


class Teaching(Struct, frozen=True, kw_only=True):
    draft: Draft | None = None
    verdict: Verdict = "skip"
    confidence: float = 0
    withdrawn: bool = False
    point: Point | None = None


def distil(conversation: Conversation, embedder: Embedder | None) -> Teaching:
    teaching = _teaching(conversation, embedder)
    if teaching.draft is None:
        return teaching
    # A hopeless thread can still be found by a repeat of its words, but is not worth embedding.
    return replace(
        teaching, point=point_of(teaching.draft, None if teaching.confidence < HOPELESS else embedder)
    )


def _teaching(conversation: Conversation, embedder: Embedder | None) -> Teaching:
    root, remembered = conversation.root, conversation.remembered()
    thread, quotable = conversation.thread(), conversation.thread(trusted_replies_only=True)
    if remembered and remembered[1]:
        return Teaching(draft=word_text(remembered[1], quotable), verdict="keep", confidence=1)
    if not (root and thread and quotable) or (draft := word(quotable) if root.body else None) is None:
        return Teaching(withdrawn=bool(root and root.deleted))
    if remembered:
        return Teaching(draft=draft, verdict="keep", confidence=1, withdrawn=root.deleted)
    choice = choose(thread, embedder)
    if choice.withdrawn:
        # Judged as it stood before, so that it ends as a discarded lesson whichever comment came first.
        choice = replace(choose(replace(thread, remarks=thread.remarks[:1]), embedder), withdrawn=True)
    verdict, confidence = choice.verdict, choice.confidence
    if verdict == "keep" and not stands_alone(draft):
        verdict = "unsure"
    withdrawn = root.deleted or choice.withdrawn
    return Teaching(draft=draft, verdict=verdict, confidence=confidence, withdrawn=withdrawn)
