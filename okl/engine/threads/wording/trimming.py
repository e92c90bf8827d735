"""Take the conversation off the ends of a masked sentence: hedges, asides and references."""

import re

from okl.engine.threads.wording.english import caseless
from okl.engine.threads.wording.prose import ADDRESS

HEDGE = (
    r"(?:please|pls|just|maybe|perhaps|probably|prob|possibly|also|simply|really|actually|definitely|still|"
    r"likely|ideally|personally|generally|usually|typically|normally|instead|rather|even|now|then|at least)"
)
SOFT = rf"(?:{HEDGE},? )*+"
_LABEL = (
    r"(?:(?:\w+ )?suggestion$|[-*•] |=> |"
    r"\d[.)] |[(\[][\w ,-]{1,25}[)\]]:? |(?:[\w-]+ ){0,2}(?:\w*nit(?:pick)?s?(?<!unit)(?<!init)"
    r"(?<!units)|minor|optional|suggestion|note|style|question|edit|p\.?s\.?|non.?block(?:er|ing)|"
    r"for (?:future )?reference|off.topic|unrelated)(?: ?\([^()]*\))?(?:[:,.]| -+| but) )"
)
_LEAD_IN = caseless(
    rf"^(?:{_LABEL}|(?:nit|and|but|so|or|however|though|btw|fyi|fwiw|imh?o|afai[kr]|iirc|again|anyway|"
    r"in general|in my (?:opinion|experience)|in (?:this|that|any) case|if so|if possible|for now|"
    r"in (?:the )?future|going forward|as a (?:general )?rule(?: of thumb)?(?: \([^()]*\))?|"
    r"as (?:above|before|(?:\w+ )?(?:mentioned|discussed|said)(?: (?:above|before|earlier|elsewhere))?(?! in))|"
    rf"(?:adding|further|similar|same)[^,`]{{0,30}} comment(?: as)?|{HEDGE}(?! of| than| if| when| though)|"
    r"otherwise|alternatively|similarly|likewise|e\.g\.|p\.s\.|note that|(?:yes|no|yeah|same|ditto)(?=[,:]))"
    rf"[,:]? |i {SOFT}(?:think|believe|guess|feel(?: like)?|suppose|suspect|wonder if|(?:would|'d) say)"
    r"(?: that)?,? |(?:it )?(?:(?:seems|looks|feels|sounds) like (?!an? )|seems (?=we |you ))|i'd say |"
    r"(?:i'm |i was )?wondering if |do you think |it should be possible to )++"
)
_TAIL = caseless(
    r"(?:,? (?:please|pls|imh?o|afai[kr]|iirc|i think|i guess|i believe|though|tho|as well|too|maybe|perhaps|"
    r"if possible|anyway|for now|in this (?:case|pr)|(?:or )?(?:something |sth )?like (?:this|that|so|below|"
    r"the following)|as follows|(?:as )?(?:shown )?below|like|for example|e\.g\.?|i\.e\.?|something like|"
    r"(?:— )?especially|since|because|similar to|ref #\d+|unless someone [\w ]+|if you (?:want|like|prefer)|"
    r"(?:as|like) (?:\w+ )?(?:suggested|said|mentioned|proposed|pointed out|discussed)(?: \w+){0,2})|"
    r", (?:right|no|like|so|see [^,`]+)| \((?:see|as you|just|ref|sorry|i|i'm|open to)\b[^()`]*+\))$"
)
_LINK = re.compile(r"\[([^\[\]]++)\]\([^()]*+\)")
_REFERENCE = caseless(rf"[,:]? ?\(?(?:\b(?:see|like|as in|e\.g\.|per|in|at):? )?{ADDRESS}\)?")
_OPENING_LABEL = caseless(rf"^(?=\w*nit|minor|\(nit){_LABEL}")


def trimmed(sentence: str) -> str:
    text = _REFERENCE.sub("", _LINK.sub(r"\1", sentence)).strip()
    if text.startswith("(") and text.endswith(")") and text.count("(") == 1:
        text = text[1:-1]
    text = _LEAD_IN.sub("", text)
    for _ in range(2):
        text = _TAIL.sub("", text.rstrip(" .,:;?!…"))
    return text


def unlabelled(sentence: str) -> str:
    """Without "nit:", which the severity records."""
    return _OPENING_LABEL.sub("", sentence)
