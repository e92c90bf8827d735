"""What a thread says in so many words: a rule, a retraction, or mere chatter."""

import re

from okl.engine.threads.chooser.text import sentences
from okl.engine.threads.thread import Thread


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_CLAUSE = (
    r"(?:^|[:;,] |[-*] |\.\.\.)"
    r"(?:(?:and|but|so|also|please|oh|ah|ok|okay|sorry|actually|wait|hm+|you're right)\b[ ,]*){0,3}"
)
_PRACTICE = (
    r"(?:use|call|import|prefer|write|name|put|keep|wrap|pass|return|raise|throw|catch|log|commit|store"
    r"|pin|add|check|validate|close|run|edit|allow|hard-?code|mock|escape|expose|prefix|sort)\b"
)
_RULE = _any_of(
    rf"(?<!so )\bwe (?:should |must )?(?:always|never) {_PRACTICE}",
    rf"{_CLAUSE}(?:always|never|do not ever|don't ever) {_PRACTICE}",
    r"^(?:please |we )?(?:don't|do not) (?:use|call|import|hard-?code|expose|log|mock|store|catch)\b",
    r"^(?:please )?(?:avoid|prefer) (?!merg|rebas|push|force|this\b|that\b|it\b)",
    rf"\bwe (?:usually|generally|typically|normally) {_PRACTICE}",
    r"\b(?:must|should) (?:always|never) (?:use|be used)\b",
    r"\b(?:our|the (?:project|repo|repository|team|house|codebase)(?:'s)?) (?:\w+ )?"
    r"(?:convention|policy|style guide|guidelines?|rule) (?:here )?(?:is|says?|requires?)\b",
    r"^by convention\b|\b(?:as a (?:general )?rule|the convention (?:here )?is)\b",
    r"\b(?:is|are|been) (?:deprecated|banned|forbidden)\b.{0,80}\b(?:use|prefer|switch to|in favou?r of)\b",
    r"\bwe (?:don't|do not) (?:use|allow)\b.{0,80}"
    r"\b(?:in (?:this|our|the) (?:repo|project|code ?base)|instead\b)",
    rf"\bin (?:this|our) (?:repo|repository|project|code ?base),? we (?:don't |do not )?{_PRACTICE}",
)
_DOUBT = _any_of(
    r"\?$",
    r"\b(?:can|could|should|do) we\b",
    r"\b(?:if|whether|unless|maybe|not sure|wonder)\b.{0,40}\b(?:we|convention|deprecated)\b",
)
_GENERAL = _any_of(
    r"\b(?:always|never|usually|generally|in general|conventions?|guidelines?|style guide|policy|prefer"
    r"|avoid|instead of|rather than|in (?:the )?future"
    r"|going forward|from now on|next time|(?:should|must)(?:n't)?)\b"
)
_PROCESS = _any_of(
    r"\b(?:merg(?:e|ed|ing)|rebas(?:e|ed|ing)|backport\w*|clos(?:e|ed|ing) (?:this|it|in)|ping|re-?run\w*"
    r"|this (?:pr|pull request)|follow-?up|i(?:'ll| will|'ve| have)|lgtm|ack)\b"
)
_RETRACTION = _any_of(
    rf"{_CLAUSE}(?:never ?mind|nvm)(?:$|[.,!:;)]| (?:then|that|this|me|i|it|my|-|–|—)(?!\w))",
    rf"{_CLAUSE}(?:you can |feel free to |just )?(?:ignore|disregard|scratch|forget) "
    r"(?:me\b|(?:my|this|that|the above) (?:\w+ )?(?:comment|suggestion|remark)|what i (?:said|wrote))",
    rf"{_CLAUSE}(?:ignore|disregard|scratch) (?:this|that)(?:$|[.,!;]| then)",
    r"\bi (?:retract|withdraw|take (?:it|that|this) back|stand corrected)\b",
    rf"{_CLAUSE}i was (?:wrong|mistaken)(?:$|[.,!:;]| here| about (?:this|that))",
    rf"{_CLAUSE}(?:(?:it|this|that)(?:'s| is) (?:fine|ok|okay)"
    r"|(?:let's |we can |you can )?(?:leave|keep) (?:it|this|that)) as[ -](?:it )?is(?: then)?[.!]?$",
)
_CONDITION = _any_of(r"\?$", r"\b(?:if|unless)\b")
_INSISTENCE = _any_of(r"\b(?:on second thoughts?|still (?:think|needs?|applies|stands|should)|after all)\b")


def states_a_rule(body: str) -> bool:
    return any(_RULE.search(sentence) and not _DOUBT.search(sentence) for sentence in sentences(body))


def generalises(body: str) -> bool:
    """Whether any sentence gives advice, and is not about the pull request's own progress."""
    return any(
        _GENERAL.search(sentence) and not _PROCESS.search(sentence) and not _DOUBT.search(sentence)
        for sentence in sentences(body)
    )


def is_withdrawn(thread: Thread) -> bool:
    """The last plain word of a trusted reviewer decides. An author cannot wave away a point made to them."""
    opener, withdrawn = thread.remarks[0].author, False
    # Anyone else who has spoken before is more likely to be taking back a remark of their own.
    not_heard = {thread.pr_author}
    for reply in thread.remarks[1:]:
        heard = reply.author == opener or reply.author not in not_heard
        not_heard.add(reply.author)
        if not heard or not reply.trusted or reply.is_bot:
            continue
        for sentence in sentences(reply.body):
            if _RETRACTION.search(sentence) and not _CONDITION.search(sentence):
                withdrawn = True
            elif _INSISTENCE.search(sentence):
                withdrawn = False
    return withdrawn
