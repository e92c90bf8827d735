"""A trusted person's plain answer to our note, as a signal."""

import re
from typing import Literal

from okl.learn.github.thumbs import note_key
from okl.learn.threads.pipeline import ThreadLearned
from okl.platform.store.session import Db
from okl.records.lessons.signals import remove_signals, set_signal
from okl.records.reviews.conversation import ThreadKey, read_conversation
from okl.remote.github.outbox import find_post

Reading = Literal["objection", "correction"]


def _any(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


_TO_US = _any(r"okl", r"bot", r"lesson", r"L-\d+", r"rule", r"convention", r"remember\w*", r"noted")
_REJECTS = _any(
    r"(?:not|isn't|no)(?: really| actually)?(?: an?| our| such)?(?: general| hard| real| project)?"
    r" (?:rule|lesson|convention)",
    r"(?:don't|do not|no need to|shouldn't|should not) (?:remember|note|keep|learn|record|generali[sz]e)",
    r"(?:forget|ignore|drop|discard) (?:this|that|it)(?= ?(?:$|[.,!]|one|lesson|rule))",
    r"(?:that|this|it|lesson|rule|bot|okl|L-\d+)(?:'s| is)(?: just| simply)?"
    r" (?:wrong|incorrect|not (?:right|true|correct))",
    r"one-off",
    r"(?:only|just) (?:applies |meant |for |about |to )*(?:here|this (?:pr|pull request|case|change|one))",
    r"bad bot",
)
_CORRECTS = _any(
    r"only (?:applies|holds|true|for|in|when|if)",
    r"except",
    r"unless",
    r"not (?:always|quite|exactly|what i (?:meant|said))",
    r"(?:doesn't|does not) apply",
    r"i meant",
    r"should (?:say|read)",
    r"too (?:broad|general|strict)",
)


def reading_of(reply: str, follows_ours: bool) -> Reading | None:
    """A thread is flat, so a reply is to us only if it comes straight after ours or speaks of the lesson."""
    prose = " ".join(
        line for line in reply.replace("’", "'").splitlines() if not line.lstrip().startswith(">")
    )
    statements = " ".join(part for part in re.split(r"(?<=[.!?])\s", prose) if not part.endswith("?"))
    if not (follows_ours or _TO_US.search(reply)):
        return None
    return (
        "objection" if _REJECTS.search(statements) else "correction" if _CORRECTS.search(statements) else None
    )


def read_answers_to_note(db: Db, event: ThreadLearned) -> None:
    source, repo = event.source, event.repo
    if not repo.connected or source.kind != "review_comment" or source.comment_id is None:
        return
    note = find_post(db, repo.id, source.pr or 0, note_key(source))
    if not (
        note
        and note.comment_id
        and (talk := read_conversation(db, ThreadKey(repo.id, source.kind, source.comment_id)))
    ):
        return
    for position, reply in enumerate(each for each in talk.comments if each.github_id > note.comment_id):
        counts = talk.trusts(reply) and not reply.deleted and not reply.commands
        key, reading = f"reply:{reply.github_id}", reading_of(reply.body, position == 0) if counts else None
        if reading is None:
            remove_signals(db, repo.id, [key])
            continue
        # Whoever raised the point knows best whether it was meant as a rule.
        kind = "reject" if reading == "objection" and reply.author == source.author else reading
        set_signal(db, source, key, kind, reply.author, at=reply.revised_at, note=reply.body)
