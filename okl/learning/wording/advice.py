"""Rewrite one masked sentence as advice: "Could we maybe use X?" becomes "use X"."""

import re
from enum import IntEnum

from msgspec import Struct

from okl.learning.wording.english import VERB_OF_GERUND, VERBS
from okl.learning.wording.prose import ADDRESS, CODE


class Force(IntEnum):
    """How plainly a sentence says what to do."""

    QUESTION = 0
    STATEMENT = 1
    VERDICT = 2
    NORM = 3
    ORDER = 4


class Advice(Struct, frozen=True):
    text: str
    force: Force


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_HEDGE = (
    r"(?:please|pls|just|maybe|perhaps|probably|prob|possibly|also|simply|really|actually|definitely|still|"
    r"likely|ideally|personally|generally|usually|typically|normally|instead|rather|even|now|then|at least)"
)
_SOFT = rf"(?:{_HEDGE},? )*+"
_LEAD_IN = _pattern(
    r"^(?:[-*•] |\d[.)] |[(\[][\w ,-]{1,25}[)\]]:? |(?:[\w-]+ ){0,2}(?:nit(?:pick)?s?|minor|optional|"
    r"suggestion|"
    r"note|style|question|edit|p\.?s\.?|non.?block(?:er|ing)|for reference|off.topic|"
    r"unrelated)(?: ?\([^()]*\))?"
    r"(?:[:,.]| -+| but) |(?:nit|and|but|so|or|however|though|btw|fyi|fwiw|imh?o|again|anyway|in general|"
    r"in my opinion|in (?:this|that|any) case|if so|if possible|for now|in (?:the )?future|going forward|"
    rf"as (?:a rule|above|before|(?:\w+ )?(?:mentioned|discussed|said)(?: \w+)?)|{_HEDGE}(?! of| than)|"
    r"otherwise|"
    r"alternatively|similarly|likewise|p\.s\.|note that|(?:yes|no|yeah|same|ditto)(?=[,:]))[,:]? |"
    rf"i {_SOFT}(?:think|believe|guess|feel(?: like)?|suppose|suspect|wonder if|(?:would|"
    r"'d) say)(?: that)?,? |"
    r"(?:it )?(?:(?:seems|looks|feels) like (?!an? )|seems (?=we |you ))|i'd say |(?:i'm |"
    r"i was )?wondering if |do you think |"
    r"it should be possible to )++"
)
_TAIL = _pattern(
    r"(?:,? (?:please|pls|imh?o|i think|i guess|i believe|though|tho|as well|too|maybe|perhaps|if possible|"
    r"anyway|for now|in this (?:case|pr)|(?:something )?like (?:this|so|below|the following)|as follows|"
    r"(?:as )?(?:shown )?below|like|for example|e\.g\.?|i\.e\.?|something like)|, (?:right|no|like|so))$"
)
_GOOD = (
    r"(?:(?:a (?:bit|little|lot)|much|slightly|more|very) )*+(?:better|best|good|nice|nicer|great|cleaner|"
    r"clearer|simpler|safer|easier|helpful|useful|preferable|preferred|important|necessary|idiomatic|"
    r"readable|"
    r"consistent|appropriate|recommended|possible|worth(?:while)?|(?:a )?(?:good|better|best) (?:idea|"
    r"practice))"
)
_IT_IS = (
    rf"(?:it's |it'd be |(?:it |this )?{_SOFT}(?:is|(?:would|might|may|could|will) {_SOFT}be|seems) )?{_SOFT}"
)
_WE = rf"(?:we|you|one) {_SOFT}"
_NOT = r"(?:n't| not)"
# An opening, and what it becomes in front of the verb that follows it.
_OPENINGS = [
    (_pattern(rf"(?:{opening}) {_SOFT}(?P<rest>.+)"), prefix)
    for opening, prefix in [
        (
            rf"{_WE}(?:(?:should|must|may){_NOT}(?! need| have to)|do{_NOT} {_SOFT}want to)|let's not|"
            r"(?:i'd|i would) "
            rf"{_SOFT}(?:prefer )?(?:to )?not(?: to)?|i wouldn't|(?:can|could) (?:we|you) {_SOFT}not|"
            r"try not to|"
            rf"(?:should|must){_NOT}(?! (?:need|be|we|you|this|it|the)\b)|do{_NOT}(?! (?:we|you|need)\b)|"
            r"dont|"
            rf"{_IT_IS}(?:{_GOOD} not to|{_GOOD} to not|not {_GOOD}(?<!necessary)(?<!possible) to)",
            "don't ",
        ),
        (
            rf"(?:{_WE})?(?:do{_NOT}|shouldn't|no longer) {_SOFT}(?:need|have) to|(?:there's |"
            r"there is )?no (?:need|reason) to|"
            rf"{_IT_IS}(?:not necessary|unnecessary) to",
            "no need to ",
        ),
        (
            rf"(?:can|could|should|shall|would|shouldn't|can't|couldn't) (?:we|you)(?: mind)?|let'?s|let us|"
            rf"(?:{_WE}|(?:we|you)'(?:ll|d) {_SOFT})?(?:(?:will|would|may|might|do) {_SOFT})?"
            rf"(?:need|have|want|ought|prefer|try|remember) to|{_WE}(?:should|must|can|"
            r"could)(?: be able to)?|"
            rf"(?:i'd|i would|i) {_SOFT}(?:suggest|recommend|propose|prefer|advise)(?: to| (?:that |"
            r"if )?(?:we|you))?|"
            rf"(?:i'd|i would)(?: like to(?! see))?|(?:how|what) about(?: we)?|why not|why don't (?:we|you)|"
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
_HABIT = _pattern(
    rf"we {_SOFT}(?P<rest>(?:always|never|do{_NOT}(?: {_HEDGE})?|no longer) (?P<verb>\w+) .+|"
    r"(?:use|prefer|avoid|put|keep|follow|require) .+)"
)
_DOUBT = _pattern(
    r"i (?:personally )?(?:don't|do not) (?:think|believe) (?:that )?(.{1,80}?)\b(should|is|are|need|want|"
    r"'s)\b(.*)"
)
_NEGATED = {"need": "don't need", "want": "don't want"}
_SUBJECT = rf"(?:(?:this|these|that|the|all) (?:\S+ ){{0,3}}?|it |they |{CODE} )"
_ASKED_NORM = _pattern(rf"(should|can|could)(?:n't)? ({_SUBJECT}){_SOFT}((?:be|go|have|use|return|live) .+)")
_SHOULD_BE_CODE = _pattern(
    rf"(?:this |it |these )?{_SOFT}(?:should|must|needs? to|can|could) {_SOFT}(?:be|use) {_SOFT}(`.+)"
)
_NEEDLESS = _pattern(rf"(?:{_WE})?(?:do{_NOT} {_SOFT}need|(?:there's |there is )?no need for) (?!to )(.+)")
_WANTED = _pattern(rf"(?:(?:i'd|i would|i) {_SOFT}(prefer)|{_WE}(?:need|want)) (?!to |if |that )(.+)")
_NORM = _pattern(
    r"\b(?:should(?:n't)?|must(?:n't)?|needs? to|ha(?:s|ve) to|ought to|is preferred|convention is)\b|"
    r"^(?:always|never|only|no) "
)
_LONGEST_SUBJECT = 8
_VERDICT = _pattern(
    r"\b(?:not (?:needed|necessary|required|allowed|supported|safe)|unnecessary|redundant|deprecated|instead|"
    r"discouraged|preferred|better|convention|requires?|needs|missing|always|never|can(?:not|'t)|"
    r"(?:can|could) be|would (?:help|be)|only|useless|usually|typically|generally|tends? to|we use)\b"
)
_INNER_HEDGE = _pattern(
    rf"\b(should|can|could|is|are) (?:(?!instead|rather|even|still|usually|typically|generally|"
    rf"normally){_HEDGE} )+|,? i think,?(?= )"
)
_CONDITION = _pattern(
    r"((?:if|when|whenever|for|in|to|unless|before|after|on|with|instead of|rather than) [^,]{3,110}), (.+)"
)
_CONVERSATION = _pattern(
    r"(?:explain (?:why|what|how)|clarify (?:why|what)|let me|take a look|say,|do (?:we|you|i|they|these)\b)"
)
_NOUN_USE = _pattern(
    r"\w+ (?:\w+ )?(?:is|are|was|should|must|will|would|can|has|does|doesn't|isn't|needs|seems|looks)\b|"
    r"\w+ of\b"
)
_LINK = re.compile(r"\[([^\[\]]++)\]\([^()]*+\)")
_REFERENCE = _pattern(rf"[,:]? ?\(?(?:(?:see|like|as in|e\.g\.|per|in|at):? )?{ADDRESS}\)?")


def advice(sentence: str) -> Advice:
    asked = sentence.rstrip(" )").endswith("?") and not sentence.endswith((", right?", ", no?"))
    text = _trimmed(sentence)
    if re.fullmatch(CODE, text) and re.match(r"(?i)(?:just|maybe|perhaps|simply) ", sentence):
        text = f"use {text}"
    if doubt := _DOUBT.fullmatch(text):
        text = doubt[1] + _NEGATED.get(doubt[2], f"{doubt[2]} not") + doubt[3]
    if order := _order(text):
        return Advice(order, Force.ORDER)
    if (parts := _CONDITION.fullmatch(text)) and (order := _order(_LEAD_IN.sub("", parts[2]))):
        return Advice(f"{parts[1]}, {order}", Force.ORDER)
    if norm := _ASKED_NORM.fullmatch(text):
        return _statement(f"{norm[2]}{norm[1].lower()} {norm[3]}")
    return Advice(text + "?", Force.QUESTION) if asked else _statement(text)


def _trimmed(sentence: str) -> str:
    text = _REFERENCE.sub("", _LINK.sub(r"\1", sentence)).strip()
    if text.startswith("(") and text.endswith(")") and text.count("(") == 1:
        text = text[1:-1]
    text = _LEAD_IN.sub("", text)
    for _ in range(2):
        text = _TAIL.sub("", text.rstrip(" .,:;?!…"))
    return text


def _statement(text: str) -> Advice:
    if (habit := _HABIT.fullmatch(text)) and (habit["verb"] or "use") in VERBS:
        return Advice(re.sub("^no longer", "don't", habit["rest"]), Force.NORM)
    if needless := _NEEDLESS.fullmatch(text):
        return Advice(f"no need for {needless[1]}", Force.NORM)
    if wanted := _WANTED.fullmatch(text):
        return Advice(f"prefer {wanted[2]}" if wanted[1] else text, Force.NORM)
    if instead := _SHOULD_BE_CODE.fullmatch(text):
        return Advice(f"use {instead[1]}", Force.ORDER)
    if re.match(r"(?i)(?:should|must|needs to|can|could)(?: not|n't)? (?:be|have) ", text):
        text = f"this {text[0].lower()}{text[1:]}"
    text = _INNER_HEDGE.sub(lambda found: f"{found[1]} " if found[1] else "", text)
    if re.match(r"(?i)i(?:'m|'ve|'ll| am| was| don't know| did| see| tried)\b", text):
        return Advice(text, Force.QUESTION)
    norm = _NORM.search(text)
    # Deep in a sentence, "should" mostly belongs to a side remark.
    if norm and text.count(" ", 0, norm.start()) <= _LONGEST_SUBJECT:
        return Advice(text, Force.NORM)
    return Advice(text, Force.VERDICT if norm or _VERDICT.search(text) else Force.STATEMENT)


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
    sure = re.search(
        r"(?i)(?:(?:we|you) should(?:n't| not)?|let's|^don't|^do not|need to) $",
        text[: opening.start("rest")],
    )
    return bool(
        sure and re.match(r"(?!(?:be|not|have|know|think|see|need|want|\w+ly) )[a-z]+ ", opening["rest"])
    )
