"""With no reader: which words plainly ask for something. A miss only makes a passage wait; no word is ever changed."""

import re

_VERBS = (
    "accept add address adhere aim align allow annotate apply ask assert assume await batch be bump cache call "
    "catch check choose cite clean close comment commit compare confirm consider convert copy cover create "
    "declare default define delete derive describe design disable document drop emit enable encode end escape "
    "exclude explain export expose extend extract fail favor favour fetch fix flag follow format generate give "
    "group guard handle hash hide ignore implement import include indent inject install keep label leave let "
    "limit link lint load lock log maintain make mark match mention merge migrate minimise minimize mock modify "
    "move name omit open order organise organize parse pass pin place prefix preserve prevent provide push put "
    "quote raise read rebase record refactor regenerate register reject release rely remember remove rename "
    "replace report resolve respect restrict retry return reuse review run sanitise sanitize save scope search "
    "send separate set share sign skip sort specify split squash start stay stick stop store strip suffix target "
    "test throw translate treat trim try update use validate verify wait warn watch wrap write"
)
_CODE = re.compile(r"(`+).+?\1")
_MODAL = re.compile(
    r"\b(?:always|never|must|shall|should|shouldn't|mustn't|do not|don't|avoid|prefer|preferred|instead of"
    r"|make sure|be sure|(?<!helps )(?<!to )ensure|ha(?:ve|s) to|needs? to|may not"
    r"|(?:is|are) (?:required|forbidden|banned|prohibited|not allowed))\b"
    r"|(?:^|[.;] )\W*no (?!one\b|need\b|longer\b)"
)
_IMPERATIVE = re.compile(
    r"(?:^|[.!;:] |[—–] ?| - |^\W*(?:if|when|whenever|before|after|in|inside|for|on|to|unless)\b.{0,200}?,? )"
    rf"\W*(?:please |only |also |first |then )?(?:{'|'.join(_VERBS.split())}) "
    r"(?!(?:\w+ )?(?:is|are|was|has|uses|lives?|runs)\b|of\b|[-—–:])"
)
_NEGATIVE = re.compile(
    r"\b(?:never|not|no|none|nothing|don'?ts?|\w+n't|avoid\w*|forbid\w*|prohibit\w*|bann?(?:ed)?|disallow\w*|bad|wrong"
    r"|incorrect|anti-?patterns?|mistakes?|pitfalls?|smells?|flags?|reject\w*|discouraged|off.limits)\b|[❌🚫⛔✗✘👎]"
)
_RULING = re.compile(
    r"\b(?:rules?|conventions?|guidelines?|standards?|style|practices|principles|constraints?|criteria|policy"
    r"|checklist|ask first|boundaries|required|dos?)\b|✅"
)
_NOT_IN_FORCE = re.compile(
    r"^\W*(?:(?:an? )?examples?|samples?|to-?dos?|ideas?|roadmap|backlog|changelog|history|deprecated|obsolete|outdated"
    r"|old|former|previous|proposed|proposals?|rejected|superseded|alternatives)\b|\bno longer appl"
)
_WALKTHROUGH = re.compile(
    r"\b(?:walk-?through|tutorial|getting started|quick ?start|set ?up|setting up|install\w*|how to|steps)\b"
)
_POINTS_AHEAD = re.compile(
    r"\b(?:the following|following (?:is|are)|as follows|below|these|here (?:is|are))\b"
)
_POINTS_BACK = re.compile(r"\b(?:the above|above|of these|all these|those|these are)\b")
# Headings that say only that rules follow.
_GENERIC = re.compile(
    r"agents?|ai|claude|gemini|md|code|coding|style|rules?|guidelines?|conventions?|general|instructions|project"
    r"|repository|notes|guide|contributing"
)


def has_modal(text: str) -> bool:
    return bool(_MODAL.search(_prose(text)))


def gives_order(text: str) -> bool:
    return has_modal(text) or bool(_IMPERATIVE.search(_prose(text)))


def is_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(_prose(text)))


def announces_rules(heading: str) -> bool:
    """Under it, even a fragment is a rule."""
    return is_negative(heading) or has_modal(heading) or bool(_RULING.search(_prose(heading)))


def is_not_in_force(heading: str) -> bool:
    return bool(_NOT_IN_FORCE.search(_prose(heading)))


def is_walkthrough(heading: str) -> bool:
    return bool(_WALKTHROUGH.search(_prose(heading)))


def points_ahead(text: str) -> bool:
    return bool(_POINTS_AHEAD.search(_prose(text)))


def leaves_it_to_an_example(text: str) -> bool:
    return _prose(text).rstrip(":. ").endswith(("like this", "like so", "as follows", "the following"))


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(_prose(text)))


def is_generic(heading: str) -> bool:
    return not is_negative(heading) and all(map(_GENERIC.fullmatch, re.findall(r"\w+", heading.lower())))


def sentences(text: str) -> list[str]:
    hidden = _CODE.sub(lambda span: "C" * len(span[0]), text)
    ends = [each.end() for each in re.finditer(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?]\s+(?=[A-Z*])", hidden)]
    return [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _prose(text: str) -> str:
    return re.sub(r"[*_]", "", _CODE.sub("code", text[:2000])).lower().replace("’", "'")
