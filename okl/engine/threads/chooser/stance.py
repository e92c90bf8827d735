"""What the replies make of a thread's point: it stands, is in dispute, or was taken back."""

from okl.engine.threads.advice import CLAUSE, any_of
from okl.engine.threads.english import is_foreign
from okl.engine.threads.markdown import parse
from okl.engine.threads.thread import Remark, Thread

_RETRACTION = any_of(
    rf"{CLAUSE}(?:never ?mind|nvm)(?:$|[.,!:;)]| (?:then|that|this|me|i|it|my|-|–|—)(?!\w))",
    rf"{CLAUSE}(?:you can |feel free to )?(?:ignore|disregard|scratch|forget) "
    r"(?:me\b|(?:my|this|that|the above) (?:\w+ )?(?:comment|suggestion|remark)|what i (?:said|wrote))",
    rf"{CLAUSE}(?:ignore|disregard|scratch) (?:this|that)(?:$|[.,!;]| then)",
    r"\bi (?:retract|withdraw|take (?:it|that|this) back|stand corrected)\b",
    rf"{CLAUSE}i was (?:wrong|mistaken)(?:$|[.,!:;]| here| about (?:this|that))",
    rf"{CLAUSE}(?:(?:(?:it|this|that)(?:'s| is) )?(?:fine|ok|okay)"
    r"|(?:let's |we can |you can )?(?:leave|keep) (?:it|this|that)) as[ -](?:it )?is(?: then)?[.!]?$",
)
_CONDITION = any_of(r"\?$", r"\b(?:if|unless)\b")
_INSISTENCE = any_of(r"\b(?:on second thoughts?|still (?:think|needs?|applies|stands|should)|after all)\b")
_TO_US = any_of(r"\b(?:okl|L-\d+|(?:the|this|that) lesson|the bot is)\b")
_DONE = any_of(
    r"\b(?:done|fixed|updated|changed|addressed|resolved|removed|added|moved|renamed|replaced|switched|applied"
    r"|refactored|reworked|corrected|pushed|(?:will|i'll) (?:do|fix|change|update|remove|add|use)"
    r"|(?:good|nice|great) (?:catch|point|idea|call))\b"
)
_ASSENT = any_of(
    r"\b(?:thanks?|thx|agreed?|yes|yep|yeah|sure|ok|okay|right|indeed|same|ditto|lgtm|oops|sorry)\b|\+1"
)
_DISSENT = any_of(
    r"\b(?:no|nope|nah|not|cannot|\w+n't|dont|but|however|though|against|disagree\w*|wrong|rejected|decided"
    r"|reverted|back to|keep(?:ing)?|stick(?:ing)?|stays?|leav(?:e|ing)|as[ -]is"
    r"|on purpose|intentional\w*|deliberate\w*)\b|👎"
)
_CONCESSION = any_of(
    r"\b(?:makes sense|fair|fine|i see|got it|you(?:'re| are) right|good point|my bad|ah|oh)\b"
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
        for sentence in parse(reply.body).sentences:
            if _RETRACTION.search(sentence.own) and not _CONDITION.search(sentence.own):
                withdrawn = True
            elif _INSISTENCE.search(sentence.own):
                withdrawn = False
    return withdrawn


def is_disputed(thread: Thread) -> bool:
    """No list holds every way to refuse, so a trusted answer that is not assent is a doubt until the work is done."""
    opener, disputed = thread.remarks[0].author, False
    for reply in answers(thread):
        if not (sentences := parse(reply.body).sentences):
            continue
        said = " ".join(sentence.own for sentence in sentences)
        if reply.author == opener:
            doubts = _CONCESSION.search(said) or _RETRACTION.search(said) or is_foreign(sentences)
            disputed = disputed or bool(doubts)
        elif _DISSENT.search(said):
            disputed = True
        elif _DONE.search(said):
            disputed = disputed and reply.author != thread.pr_author
        else:
            disputed = disputed or is_foreign(sentences) or (reply.trusted and not _ASSENT.search(said))
    return disputed


def answers(thread: Thread) -> list[Remark]:
    """The replies that discuss the point. Commands, and answers to our own note, are signals of their own."""
    return [reply for reply in thread.remarks[1:] if not reply.is_bot and not _TO_US.search(reply.body)]
