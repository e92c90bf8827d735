"""What one conversation teaches with no reader. It needs no transaction."""

from msgspec import Struct
from msgspec.structs import replace

from okl.engine.lessons.values import Draft, Verdict
from okl.engine.threads.chooser import choose
from okl.engine.threads.chooser.stance import is_withdrawn
from okl.engine.threads.matching import Point, point_of
from okl.engine.threads.wording import word, word_text
from okl.records.reviews.conversation import Conversation


class Teaching(Struct, frozen=True, kw_only=True):
    draft: Draft | None = None
    verdict: Verdict = "skip"
    confidence: float = 0
    withdrawn: bool = False
    point: Point | None = None


def distil(conversation: Conversation) -> Teaching:
    root, remembered = conversation.root, conversation.remembered()
    thread, quotable = conversation.thread(), conversation.thread(trusted_replies_only=True)
    if remembered and remembered[1]:
        dictated = word_text(remembered[1], quotable)
        return Teaching(draft=dictated, verdict="keep", confidence=1, point=point_of(dictated))
    if not (root and thread and quotable) or (draft := word(quotable) if root.body else None) is None:
        return Teaching(withdrawn=bool(root and root.deleted))
    if remembered:
        return Teaching(
            draft=draft, verdict="keep", confidence=1, withdrawn=root.deleted, point=point_of(draft)
        )
    taken_back = is_withdrawn(thread)
    # Judged as it stood before, so that it ends as a discarded lesson whichever comment came first.
    choice = choose(replace(thread, remarks=thread.remarks[:1]) if taken_back else thread)
    return Teaching(
        draft=draft,
        verdict=choice.verdict,
        confidence=choice.confidence,
        withdrawn=root.deleted or taken_back,
        # Without a point, a doubtful thread neither joins a lesson nor makes one with its repeat.
        point=point_of(draft) if choice.plain else None,
    )
