"""Recognise credentials in text and replace them. Every pattern runs in linear time."""

import re

REDACTED = "[redacted]"

_TOKENS = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{0,50}-----|\Z)"
    r"|(?<![\w-])(?:gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|okl_[\w-]{30,}"
    r"|(?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20,}|xox[abeprs]-[\w-]{10,}"
    r"|sk-(?=[\w-]{0,60}\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}|npm_[A-Za-z0-9]{36}"
    r"|pypi-AgE[\w-]{30,}|hf_[A-Za-z0-9]{30,}|SG\.[\w-]{20,}+\.[\w-]{20,}|dckr_pat_[\w-]{20,}"
    r"|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,})"
    r"|(?<=hooks\.slack\.com/services/)[\w/]{20,}"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}+:)(?![$<{*\[]|(?i:pass(?:word)?)@)[^\s/@]{1,500}+(?=@)")
_AUTHORIZATION = re.compile(
    r"((?:[Bb]earer|[Aa]uthorization['\"]?: ['\"]?(?i:basic|"
    r"token)) +)(?=[\w.~+/=-]{0,60}[\d=])[\w.~+/=-]{16,}"
)
_ASSIGNMENT = re.compile(
    r"((?:password|passwd|secret|token|(?:api|access|account|secret|private)[_-]?key|[?&]sig(?:nature)?)"
    r"['\"]?[ \t]{0,5}(?:=>|:=|[:=])[ \t]{0,5}['\"]?)([\w.~+/=!@#%^*-]{8,}+)(?![(\[])",
    re.IGNORECASE,
)
_NAMES_A_SECRET = ("passw", "secret", "token", "key", "sig")
_CODE_NAME = re.compile(r"(?:[A-Za-z]++\d{0,3}+[A-Z]?+[._]++)++[A-Za-z]++\d{0,3}+")


def redact(text: str) -> str:
    text = _TOKENS.sub(REDACTED, text)
    if "@" in text:
        text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    lower = text.lower()
    if "bearer" in lower or "authorization" in lower:
        text = _AUTHORIZATION.sub(rf"\1{REDACTED}", text)
    if any(name in lower for name in _NAMES_A_SECRET):
        text = _ASSIGNMENT.sub(_redact_value, text)
    return text


def _redact_value(assignment: re.Match[str]) -> str:
    """`token = settings.api_token` is code; a value that mixes letters and digits is taken as real."""
    name, value = assignment.groups()
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    quoted_password = name[-1] in "'\"" and name.lower().startswith("passw")
    if value.isalpha() and assignment.string.startswith(" ", assignment.end()):
        return assignment[0]  # the first word of a sentence
    return (
        name + REDACTED if quoted_password or (mixed and not _CODE_NAME.fullmatch(value)) else assignment[0]
    )
