"""Rewrite one masked sentence as advice: "Could we maybe use X?" becomes "use X"."""

import re
from enum import IntEnum

from msgspec import Struct

from okl.engine.threads.wording.english import VERB_OF_GERUND, VERBS, caseless
from okl.engine.threads.wording.prose import CODE
from okl.engine.threads.wording.trimming import HEDGE, SOFT, trimmed


class Force(IntEnum):
    """How plainly a sentence says what to do."""

    QUESTION = 0
    STATEMENT = 1
    VERDICT = 2
    NORM = 3
    ORDER = 4


class Instruction(Struct, frozen=True):
    text: str
    force: Force


_GOOD = (
    r"(?:(?:a (?:bit|little|lot)|much|slightly|more|very|strongly|highly) )*+"
    r"(?:better|best|good|nice|nicer|great|cleaner|"
    r"clearer|simpler|safer|easier|helpful|useful|preferable|preferred|important|necessary|idiomatic|"
    r"readable|"
    r"consistent|appropriate|recommended|possible|worth(?:while)?|(?:a )?(?:good|better|best) (?:idea|"
    r"practice))"
)
_IT_IS = rf"(?:it's |it'd be |(?:it |this )?{SOFT}(?:is|(?:would|might|may|could) {SOFT}be|seems) )?{SOFT}"
_WE = rf"(?:we|you|one) {SOFT}"
_NOT = r"(?:n't| not)"
# An opening, and what it becomes in front of the verb that follows it.
_OPENINGS = [
    (caseless(rf"(?:{opening}) {SOFT}(?P<rest>.+)"), prefix)
    for opening, prefix in [
        (
            rf"{_WE}(?:(?:should|must|may){_NOT}(?! need| have to)|do{_NOT} {SOFT}want to)|let's not|"
            r"(?:i'd|i would) "
            rf"{SOFT}(?:prefer )?(?:to )?not(?: to)?|i wouldn't|(?:can|could) (?:we|you) {SOFT}not|"
            r"try not to|"
            rf"(?:should|must){_NOT}(?! (?:need|be|we|you|this|it|the)\b)|do{_NOT}(?! (?:we|you|need)\b)|"
            r"dont|"
            rf"{_IT_IS}(?:{_GOOD} not to|{_GOOD} to not|not {_GOOD}(?<!necessary)(?<!possible) to)",
            "don't ",
        ),
        (
            rf"(?:{_WE})?(?:do{_NOT}|shouldn't|no longer) {SOFT}(?:need|have) to|(?:there's |"
            r"there is )?no (?:need|reason) to|"
            rf"{_IT_IS}(?:not necessary|unnecessary) to",
            "no need to ",
        ),
        (
            rf"(?:can|could|should|shall|would|shouldn't|can't|couldn't) (?:we|you)(?: mind)?|let'?s|let us|"
            rf"(?:{_WE}|(?:we|you)'(?:ll|d) {SOFT})?(?:(?:will|would|may|might|do) {SOFT})?"
            rf"(?:need|have|want|ought|prefer|try|remember) to|{_WE}(?:should|must|can|"
            r"could)(?: be able to)?|"
            rf"(?:i'd|i would|i) {SOFT}(?:suggest|recommend|propose|prefer|advise)(?: to| (?:that |"
            r"if )?(?:we|you))?|"
            r"my (?:recommendation|suggestion|preference|advice) (?:is|would be) to|mind|"
            r"i (?:usually|always|generally|normally|typically)|we(?:'re| are) trying to|"
            rf"(?:i'd|i would)(?: like to(?! see))?|(?:how|what) about(?: we)?|why not|"
            r"why (?:don't|aren't|can't) (?:we|you)|"
            rf"(?:is there )?any reason (?:not to|to not|we can't)|(?:make|be) sure (?:to|you|we)|"
            r"don't forget to|"
            rf"(?:{_IT_IS}|(?:would|wouldn't|is|isn't) it (?:be )?){_GOOD}(?: to| if (?:we|you)(?: could)?)?|"
            rf"(?:(?:does|would) it make|(?:it )?(?:would|might|may) make|(?:it )?makes) (?:more )?sense to|"
            rf"do (?:we|you) (?:want to|mind)|consider|suggest|recommend|should|can|could|must|feel free to|"
            rf"what do you think (?:about|of)|have you considered",
            "",
        ),
    ]
]
_HABIT = caseless(
    rf"we {SOFT}(?P<rest>(?:always|never|do{_NOT}(?: {HEDGE})?|no longer) (?P<verb>\w+) .+|"
    r"(?:use|prefer|avoid|put|keep|follow|require) .+)"
)
_DOUBT = caseless(
    r"i (?:personally )?(?:don't|do not) (?:think|believe) (?:that )?([^,]{1,80}?)"
    r"\b(should|is|are|need|want|can|could|will|would|'s)\b(?!'t| not)(.*)"
)
_NEGATED = {"need": "don't need", "want": "don't want", "can": "can't"}
_SUBJECT = rf"(?:(?:this|these|that|the|all) (?:\S+ ){{0,3}}?|it |they |{CODE} )"
_ASKED_NORM = caseless(
    rf"(should|can|could)(?:n't)? ({_SUBJECT}){SOFT}((?:be|go|have|(?:re-?)?use|return|live|put) .+)"
)
_SHOULD_BE_CODE = caseless(
    rf"(?:this |it |these )?{SOFT}(?:should|must|needs? to|can|could) {SOFT}(?:be|use) {SOFT}(`.+)"
)
_QUOTED = rf'(?:{CODE}|"[^"]{{1,50}}")'
_ARROW = caseless(rf"({_QUOTED}) ?(?:-+>|=>|→) ?({_QUOTED})")
_OFFER = caseless(
    rf"(?:why not|(?:what|how) about|would prefer) {SOFT}({CODE}.*)|"
    rf"(?:is not|isn't|wouldn't) ({CODE}) (?:be )?(?:enough|sufficient|better|simpler)|"
    r"(?:.*, )?would(?:n't)? (.{1,40}?) (?:make more sense|be (?:better|simpler|clearer|cleaner))"
)
_NEEDLESS = caseless(rf"(?:{_WE})?(?:do{_NOT} {SOFT}need|(?:there's |there is )?no need for) (?!to )(.+)")
_WANTED = caseless(rf"(?:(?:i'd|i would|i) {SOFT}(prefer)|{_WE}(?:need|want)) (?!to |if |that )(.+)")
_NORM = caseless(
    r"\b(?:should(?:n't)?|must(?:n't)?|needs? to|ha(?:s|ve) to|ought to|is preferred|convention is)\b|"
    r"^(?:always|never|only|no(?! (?:strong|idea|problem|objection|worries|opinion|one|other|previous))) |"
    r"\b(?:is|are) (?:always|never|needed|required|(?:\w+ )?(?:preferred|discouraged|deprecated))\b"
)
_LONGEST_SUBJECT = 8
_VERDICT = caseless(
    r"\b(?:not (?:needed|necessary|required|allowed|supported|safe)|unnecessary|redundant|deprecated|instead|"
    r"discouraged|preferred|better|convention|requires?|needs|missing|always|never|can(?:not|'t)|"
    r"(?:can|could) be|would (?:help|be)|only|useless|usually|typically|generally|tends? to|we use)\b"
)
# The speaker's own doings and doubts, and reports on the change.
_NARRATION = caseless(
    r"(?:i(?:'m|'ve|'ll)?|idk|not sure|no (?:strong|idea|opinion)|hoping|"
    r"(?:added|removed|changed|updated|moved|renamed|fixed|reverted|copied|tried|made|kept|left|switched|went)"
    r"(?= (?:a|an|the|this|these|it|to|some|from|in|with|back)\b| `)|(?:very )?(?:strange|weird|odd))\b"
)
_INNER_HEDGE = caseless(
    rf"\b(should|can|could|is|are) (?:(?!instead|rather|even|still|usually|typically|generally|"
    rf"normally){HEDGE} )+|,? i think,?(?= )"
)
_CONDITION = caseless(
    r"((?:if|when|whenever|for|in|to|unless|before|after|on|with|instead of|rather than) [^,]{3,110}), (.+)"
)
_CONVERSATION = caseless(
    r"(?:explain (?:why|what|how)|clarify (?:why|what)|let me|take a look|say,|do (?:we|you|i|they|these)\b|"
    r"continue the discussion|(?:do|use|write|try|update|change|fix)$)"
)
_NOUN_USE = caseless(
    r"\w+ (?:\w+ )?(?:is|are|was|should|must|will|would|can|has|does|doesn't|isn't|needs|seems|looks)\b|"
    r"\w+ of\b"
)
_BEFORE_A_VERB = caseless(
    r"(?:(?:we|you) should(?:n't| not)?|let's|^don't|^do not|need to|(?:can|could) (?:you|we)|please) $"
)
_ACTION = re.compile(
    r"(?!(?:be|not|have|know|think|see|need|want|tell|explain|clarify|elaborate|confirm|help|let|take|say|do|"
    r"\w+ly) )[a-z]+ "
)


def advice(sentence: str) -> Instruction:
    asked = sentence.rstrip(" )").endswith("?") and not sentence.endswith((", right?", ", no?"))
    text = trimmed(sentence)
    if re.fullmatch(CODE, text) and re.match(r"(?i)(?:just|maybe|perhaps|simply|nit:) ", sentence):
        text = f"use {text}"
    if swap := _ARROW.fullmatch(text):
        text = f"use {swap[2]} instead of {swap[1]}"
    if offer := _OFFER.fullmatch(text):
        text = f"use {offer[1] or offer[2] or offer[3]}"
    if doubt := _DOUBT.fullmatch(text):
        text = doubt[1] + _NEGATED.get(doubt[2], f"{doubt[2]} not") + doubt[3]
    if order := _order(text):
        return Instruction(order, Force.ORDER)
    if (parts := _CONDITION.fullmatch(text)) and (order := _order(trimmed(parts[2]))):
        return Instruction(f"{parts[1]}, {order}", Force.ORDER)
    if norm := _ASKED_NORM.fullmatch(text):
        return _statement(f"{norm[2]}{norm[1].lower()} {norm[3]}")
    return Instruction(text + "?", Force.QUESTION) if asked else _statement(text)


def _statement(text: str) -> Instruction:
    if (habit := _HABIT.fullmatch(text)) and (habit["verb"] or "use") in VERBS:
        return Instruction(re.sub("^no longer", "don't", habit["rest"]), Force.NORM)
    if needless := _NEEDLESS.fullmatch(text):
        return Instruction(f"no need for {needless[1]}", Force.NORM)
    if wanted := _WANTED.fullmatch(text):
        return Instruction(f"prefer {wanted[2]}" if wanted[1] else text, Force.NORM)
    if instead := _SHOULD_BE_CODE.fullmatch(text):
        return Instruction(f"use {instead[1]}", Force.ORDER)
    if re.match(r"(?i)(?:should|must|needs to|can|could)(?: not|n't)? (?:be|have) ", text):
        text = f"this {text[0].lower()}{text[1:]}"
    text = _INNER_HEDGE.sub(lambda found: f"{found[1]} " if found[1] else "", text)
    if _NARRATION.match(text):
        return Instruction(text, Force.QUESTION)
    norm = _NORM.search(text)
    # Deep in a sentence, "should" mostly belongs to a side remark.
    if norm and text.count(" ", 0, norm.start()) <= _LONGEST_SUBJECT:
        return Instruction(text, Force.NORM)
    return Instruction(text, Force.VERDICT if norm or _VERDICT.search(text) else Force.STATEMENT)


def _order(text: str, depth: int = 2) -> str | None:
    for opening, prefix in _OPENINGS if depth else ():
        if found := opening.fullmatch(text):
            verb, space, rest = found["rest"].partition(" ")
            plain = VERB_OF_GERUND.get(verb.lower(), verb) + space + rest
            if order := _order(plain, depth - 1) or (plain if _takes_any_verb(text, found) else None):
                return prefix + order
    first = re.sub(r"(?i)^(?:always|never|only|either|explicitly) ", "", text).partition(" ")[0].lower()
    is_order = first in VERBS and not _CONVERSATION.match(text)
    return text if is_order and not (depth == 2 and _NOUN_USE.match(text)) else None


def _takes_any_verb(text: str, opening: re.Match[str]) -> bool:
    """After "we should" or "let's" comes a verb, whether or not it is a known one."""
    return bool(_BEFORE_A_VERB.search(text[: opening.start("rest")]) and _ACTION.match(opening["rest"]))
