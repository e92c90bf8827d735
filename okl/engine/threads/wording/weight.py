"""A lesson's kind and severity, from the words that the reviewer used."""

import re

from okl.engine.lessons.values import Kind, Severity

_GRAVE = re.compile(
    r"\b(?:security|vulnerab\w+|(?:sql|shell|command|code) injection|xss|csrf|use.after.free|double.free|"
    r"buffer overflow|undefined behaviou?r|ub|data loss|corrupt\w*|deadlocks?|race conditions?|data races?|"
    r"segfaults?|crash(?:es)?|side.channels?|constant.time|out.of.bounds)\b"
)
_FAULT = re.compile(
    r"\b(?:leak(?:s|ed)?|overflows?|underflows?|panics|hangs?|freed|dangling|uninitiali[sz]ed|infinite loop|"
    r"(?:will|would|can|could|may|might) (?:\w+ )?(?:fail|break|throw|panic)|(?:won't|will not|doesn't|"
    r"does not) work|"
    r"(?:is|causes?|introduces?) an? (?:bug|regression)|leads? to an error|null pointer)\b"
)
_DECISION = re.compile(
    r"\b(?:we(?:'ve| have)? (?:decided|agreed|chose|settled on)|by design|design decision|our policy|"
    r"we (?:intentionally|deliberately))\b"
)
_SLIGHT = re.compile(
    r"\b(?:nits?|nitpick\w*|minor|optional:|non.?block\w+|not a blocker|typos?|cosmetic|style|whitespace|"
    r"blank lines?|indent\w*|alphabetical\w*|punctuation|capitali[sz]\w+|spelling)(?!\w)"
)


def weigh(said: str) -> tuple[Kind, Severity]:
    said = said.lower()
    grave, fault = _GRAVE.search(said), _FAULT.search(said)
    kind: Kind = "decision" if _DECISION.search(said) else "defect" if grave or fault else "rule"
    if not said.strip() or (_SLIGHT.search(said) and not fault and not grave):
        return kind, "low"
    return kind, "high" if grave and not _SLIGHT.search(said) else "medium"
