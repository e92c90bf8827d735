"""What a reader is shown of a stored thread, and whether an earlier reading still holds."""

import hashlib

from okl.engine.reader.threads import Role, Said, ShownThread, shown_thread
from okl.records.lessons.readings import Reading
from okl.records.reviews.conversation import Conversation
from okl.records.reviews.tables import Comment


def show(conversation: Conversation) -> ShownThread | None:
    """None if there is nothing to read. Words that a person gave to `/okl remember` need no reader."""
    root, remembered = conversation.root, conversation.remembered()
    if root is None or root.deleted or (remembered and remembered[1]):
        return None
    parties = root.author, conversation.pull.author
    heard = [
        each
        for each in (root, *(each for each in conversation.comments if each is not root))
        if each.body and not each.deleted and (conversation.trusts(each) or each.author in parties)
    ]
    answered_at = max((each.created_at for each in heard if conversation.trusts(each)), default=0)
    said = [
        Said(each.github_id, _role(conversation, each), each.body, conversation.trusts(each) or each is root)
        for each in heard
        # Words that a stranger changed after a trusted reply are not those that were answered.
        if conversation.trusts(each) or each is not root or each.revised_at <= answered_at
    ]
    return shown_thread(conversation.pull.number, root.path, root.diff_hunk, root.anchored_lines, said)


def basis_of(conversation: Conversation, comment_id: int | None) -> str:
    """A digest of the opening comment, the one that was quoted, and whether their writers are trusted."""
    rested_on = [
        (each.body, each.deleted, conversation.trusts(each))
        for each in conversation.comments
        if each.github_id in (conversation.key.thread_id, comment_id)
    ]
    return hashlib.blake2b(
        repr((rested_on, conversation.remembered() is None)).encode(), digest_size=12
    ).hexdigest()


def still_holds(reading: Reading, conversation: Conversation) -> bool:
    return reading.basis == basis_of(conversation, reading.comment_id)


def _role(conversation: Conversation, comment: Comment) -> Role:
    if comment.author == conversation.pull.author:
        return "maintainer" if conversation.trusts(comment) else "author"
    return "reviewer" if conversation.trusts(comment) else "outsider"
