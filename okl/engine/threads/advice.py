"""Which sentences give advice in so many words, and which names they speak for or against."""

import re
from collections.abc import Iterator
from functools import lru_cache

from okl.engine.threads.english import subject_words
from okl.engine.threads.markdown import CODE, Sentence


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


CLAUSE = r"(?:^|[:;,)-] |\.\.\. ?)(?:(?:and|but|so|also|just|please|oh|ah|ok|okay|sorry|actually|wait)\b[ ,]*){0,3}"
_PRACTICE = (
    r"(?:use|call|import|prefer|write|name|put|keep|wrap|pass|return|raise|throw|catch|log|commit|store|pin"
    r"|add|check|validate|close|run|edit|allow|hard-?code|mock|escape|expose|prefix|sort|indent|leave|omit)\b"
)
_RULE = any_of(
    rf"(?<!so )\bwe (?:should |must )?(?:always|never|usually|generally|typically|normally) {_PRACTICE}",
    rf"{CLAUSE}(?:always|never|do not ever|don't ever) {_PRACTICE}",
    r"^(?:please |we )?(?:don't|do not) (?:use|call|import|hard-?code|expose|log|mock|store|catch)\b",
    r"^(?:please )?(?:avoid|prefer) (?!merg|rebas|push|force|this\b|that\b|it\b)",
    r"\b(?:must|should) (?:always|never) (?:use|be used)\b",
    r"\b(?:our|the (?:project|repo|repository|team|house|codebase)(?:'s)?) (?:\w+ )?"
    r"(?:convention|policy|style guide|guidelines?|rule) (?:here )?(?:is|says?|requires?)\b",
    r"^by convention\b|\b(?:as a (?:general )?rule|the convention (?:here )?is|per our style guide)\b",
    r"\b(?:is|are|been) (?:deprecated|banned|forbidden)\b.{0,80}\b(?:use|prefer|switch to|in favou?r of)\b",
    rf"\bin (?:this|our) (?:repo|repository|project|code ?base),? we (?:don't |do not )?{_PRACTICE}",
)
_ADVICE = any_of(
    rf"{CLAUSE}(?:{_PRACTICE}|(?:avoid|don'?t|do not|no|drop|remove|move|make|follow|replace|set|try)\b)",
    r"\b(?:please|pls|should(?:n'?t)?|must|needs?|have to|let'?s|prefer\w*|recommend\w*|suggest|consider"
    r"|better|best|instead|rather|always|never|usual(?:ly)?|generally|typically|convention\w*|deprecated"
    r"|idiom\w*|practice|style|(?:can|could)(?:n't| not| we| you| just| use| be)"
    r"|can't|we (?:use|no longer|only|don'?t|do not|follow|want))\b",
)
_DOUBT = any_of(
    r"\?$",
    r"\b(?:can|could|should|do) we\b",
    r"\b(?:if|whether|unless|maybe|not sure|wonder)\b.{0,40}\b(?:we|convention|deprecated)\b",
)
_HEARSAY = any_of(
    r"\b(?:wrote|writes|said|claim(?:s|ed)|told \w+|suggest(?:s|ed))(?::|,| that| to| we)|\bsays:"
)
_OPEN_QUESTION = any_of(rf"{CLAUSE}(?:should|shall|do|does|did|is|are|what|how|why(?! not))\b.*\?$")
_PROCESS = any_of(
    r"^(?:please |pls |(?:can|could) you (?:please )?)?(?:also )?(?:update|fix) (?:\S+ ){0,3}\S+$",
    r"\b(?:merg(?:e|ed|ing) (?:this|it)|rebas\w+|revert|backport\w*|closing|ping|re-?run\w*"
    r"|this (?:pr|pull request)|i(?:'ll| will)|lgtm|ack)\b",
)
_POINTS_AT_THE_DIFF = any_of(
    r"^(?:nit\W+)?(?:should|must|needs?|can|could) (?:\w+ )?be\b",
    r"^(?:\S+ ){0,4}(?:this|these|those|it|them|that)\b"
    r"(?! (?:repo|project|code ?base)|(?:'s| is) (?:\w+ )?(?:best|better|good))",
    r"(?::|\blike|\bthis)$",
)
_UNCONDITIONAL = any_of(r"\b(?:always|never|avoid|not|no|\w+n't|instead of|rather than|over|replace)\b")
_ONLY_HERE = any_of(r"\b(?:here|this (?:function|file|test|line))\b")
_CARRIES_OVER = any_of(r"\b(?:always|never|instead|rather|because|since|convention|usually|generally|prefer)")
# Reviewers often leave the backticks off a name whose shape gives it away.
NAME = re.compile(
    rf"{CODE}+|(?<![\w.@/])(?=[\w.:]{{0,80}}?(?:\w_\w|\w\w(?:\.|::)[A-Za-z_]\w|[a-z][A-Z]|\w\(\)))[\w.:]*\w"
)
_DOTTED = re.compile(r"[\w@#!$-]++(?:(?:\.|::?|->|/)[\w-]++)*+(?=$|[(<\[])")
_LONGEST_CUE = 40
_SIDE = any_of(
    r"\b(?:(?P<for_>why not|don't forget|use|using|prefer|call|switch to|with"
    r"|we have|convention is|should be|in favou?r of)"
    r"|(?P<against>(?:never|don'?t|not|shouldn't|can't|no longer|avoid|stop|instead of|rather than|over|replace"
    r"|remove|drop)(?: ever)?(?: (?:use|using|call|calling|need))?))"
    r"(?: (?:the|an?|our|just|plain))? $"
)
_DENIED = any_of(rf"(?:\b(?<!why )not|n't|\bnever) [^,;:.{CODE}]{{0,40}}$")
_CONDEMNED = any_of(r"(?:\(\))? (?:is|are|was) (?:deprecated|banned|forbidden|unsafe|obsolete)\b")


def states_a_rule(sentence: Sentence) -> bool:
    return bool(_RULE.search(sentence.own)) and not _DOUBT.search(sentence.own) and advises(sentence)


@lru_cache(maxsize=256)  # choosing and wording each ask several times
def advises(sentence: Sentence) -> bool:
    """Not an open question, another person's words, or talk of the pull request's progress."""
    own = sentence.own
    is_other_talk = _HEARSAY.search(own) or _OPEN_QUESTION.search(own) or _PROCESS.search(own)
    return bool(_ADVICE.search(own) or _RULE.search(own)) and not is_other_talk


def has_a_subject(sentence: Sentence) -> bool:
    """A name, or two words of substance that do not point at the diff. "Avoid that" and "Use `[]`" have neither."""
    own = sentence.own
    if any(re.search(r"\w\w", sentence.text[found.start() : found.end()]) for found in NAME.finditer(own)):
        return True
    return len(subject_words(own)) > 1 and not _POINTS_AT_THE_DIFF.search(own)


def plain_advice(sentences: list[Sentence]) -> list[Sentence]:
    return [sentence for sentence in sentences if advises(sentence) and has_a_subject(sentence)]


def is_bare(sentences: list[Sentence]) -> bool:
    """It only asks for names, or for something "here", so nobody can tell where else it applies."""
    said = " ".join(sentence.own for sentence in sentences)
    if len(sentences) == 1 and _ONLY_HERE.search(said) and not _CARRIES_OVER.search(said):
        return not states_a_rule(sentences[0])
    return not _UNCONDITIONAL.search(said) and not subject_words(NAME.sub(" ", said))


def sided_names(sentence: Sentence) -> Iterator[tuple[str, bool]]:
    """Each name that the words beside it ask for (True) or warn against (False), without its arguments."""
    for found in NAME.finditer(sentence.own):
        written = sentence.text[found.start() : found.end()]
        code = written.strip("`\"'‘’“” ") or written
        name = dotted[0] if (dotted := _DOTTED.match(code)) else code
        side = _SIDE.search(sentence.own, max(found.start() - _LONGEST_CUE, 0), found.start())
        if _CONDEMNED.match(sentence.own, found.end()):
            yield name, False
        # "I don't think we should use X" asks for nothing.
        elif side and (side["against"] or not _DENIED.search(sentence.own, 0, side.start())):
            yield name, bool(side["for_"])
