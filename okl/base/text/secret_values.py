"""Whether a value is a credential, judged by the name that it was given and by how it looks."""

import re
from enum import IntEnum

REDACTED = "[redacted]"


class Secrecy(IntEnum):
    """How much a name says. The more it says, the less its value must look like a credential."""

    NONE = 0
    POSSIBLE = 1  # `cache_key`, `signature`: only what a machine generated
    LIKELY = 2  # `token`, `PASSWORD_PROD`: also a mix of letters with digits or signs
    CERTAIN = 3  # `password`, `api_key`: any literal


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CERTAIN = re.compile(
    r"(?:pass ?(?:word|wort|wd|phrase|code)|secret|(?:db|database|smtp|mail|ftp|user|admin|root|sql|redis|ssh"
    r"|store|key|proxy|ldap) ?(?:pass|pwd?)|requirepass|(?:api|secret|access|private|account|master) ?key"
    r"|(?:api|auth|access|refresh|bot) ?token)$"
)
_LIKELY = re.compile(
    r"passw(?:or)?d|\bsecrets?\b|\bapi ?keys?\b|(?:token|\b(?:pass|pwd?|pswd?|psk|credentials?|creds|auth)"
    r"|\b(?:app|auth|client|crypto|deploy|encryption|hmac|jwt|licen[sc]e|priv|service|session|shared|signing"
    r"|ssh|subscription|write) ?key)$"
)
_POSSIBLE = re.compile(
    r"token|secret|\b(?:keys?|sig|signature|salt|cookie|authorization)\b|sess(?:ion)? ?id$"
)
# The name is of something about the secret, or of something public.
_ABOUT = re.compile(
    r"\b(?:ids?(?<!session id)|name|path|file|dir|ur[il]|arn|ref|type|field|label|prompt|pattern|regex|length"
    r"|format|header|version|algorithm|encoder|endpoint|fingerprint|at|error|message)$|\bpub(?:lic)? ?key"
)
_STAND_IN = re.compile(
    r"\$(?:\${0,2}[A-Z_][A-Z_\d]*|[a-z_]+[A-Za-z_]*\d?|\d|env:\w+)$|\$[{(]|[#%]?\{[{\w.:\[\]'\"() -]*(?:\}|$)"
    r"|<[A-Za-z_ ./-]*(?:>|$)|<%|\[(?:%|[a-z]+\()|(?:os\.environ|env)[/:]"
    r"|%(?:\(\w+\))?\w$|%\w+%$|@\w+@$|__\w+__$|[\W_xX]*$|\\\(|\[\w+\]$"  # templates and masks
    r"|(?i:(?:your|insert|enter)[-_ ]|(?:true|false|null|none|nil|undefined|redacted|string|required)$)"
    r"|[(^]*(?:\.[*+]|\\[wSd][*+{]|\[(?:\^|[aA0]-))"  # a regular expression that looks for secrets
)
_PLACE = re.compile(r"(?:~|\.\.?|[A-Z]:)?[/\\]|[a-z]+://|arn:")
_CONSTANT = re.compile(r"[A-Z]+\d?[A-Z]*(?:_[A-Z]+\d?[A-Z]*)+")
_NAME = r"_*+[A-Za-z]++(?:\d{1,3}+[A-Za-z]*+){0,2}+"
_CODE = re.compile(
    rf"(?:[&*$@:!]|\.\.\.)?{_NAME}(?:(?:[._]++|\?\.|::|->){_NAME})*+(?P<call>!?[(\[<{{].*|[?!]?)"
)
_NO_CALL = re.compile(r"[)\]]\w|\w[@#^~]")
_SENTENCE = re.compile(
    r"(?=\D*$|(?:\S+ ){4})(?:(?i:.*\b(?:password|passphrase|secret|key|token))|[A-Z][a-z]* [a-z]|.*[:.?…] ?$)"
)
_LOWER_RUN = re.compile(r"[a-z]{4,}")
_VOWEL = re.compile("[aeiouy]")
_INNER_DIGITS = re.compile(r"[A-Za-z]\d+(?=[A-Za-z])")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_HEX = re.compile(r"(?:0x)?[\da-fA-F-]{24,}|\d{12,}")
_SIGN = re.compile(r"[!@#$%^&*+=?~]")
_SHORTEST = {Secrecy.CERTAIN: 4, Secrecy.LIKELY: 8, Secrecy.POSSIBLE: 16}


def secrecy_of(name: str) -> Secrecy:
    words = " ".join(_WORD.findall(name)).lower()
    if _ABOUT.search(words):
        return Secrecy.NONE
    if _CERTAIN.search(words):
        return Secrecy.CERTAIN
    if _LIKELY.search(words):
        return Secrecy.LIKELY
    return Secrecy.POSSIBLE if _POSSIBLE.search(words) else Secrecy.NONE


def is_secret(value: str, secrecy: Secrecy, name: str = "") -> bool:
    """For a literal. One that only repeats its name, such as `"password"`, names a field."""
    if value.startswith(REDACTED):
        return value != REDACTED and " " not in value  # the rest of a value of which a part was recognised
    if len(value) < _SHORTEST[secrecy] or _STAND_IN.match(value) or _repeats(name, value):
        return False
    if _PLACE.match(value) and not is_generated(value):
        return False
    if secrecy is Secrecy.CERTAIN:
        return not (_CONSTANT.fullmatch(value) or (" " in value and _SENTENCE.match(value)))
    if " " in value:
        return False
    return is_generated(value) or (secrecy is Secrecy.LIKELY and _is_mixed(value))


def is_code(value: str) -> bool:
    """For a value without quotes: `settings.api_token`, `read_key()`, `newPassword`, but not `hunter2`."""
    if not (found := _CODE.fullmatch(value)):
        return value[0] in "([{" and not (value.startswith(REDACTED) or is_generated(value))
    path = value[: found.start("call")]
    if is_generated(path) and "." not in path:
        return False
    is_call = len(found["call"]) > 1 or found["call"] in ("(", "[", "{")
    if is_call:
        return not (_NO_CALL.search(value) or (_SIGN.search(found["call"]) and is_generated(value)))
    return not path.isalnum() or path.isalpha()


def is_generated(value: str) -> bool:
    """Words run on for several letters, while chance keeps changing between cases and digits."""
    if _HEX.fullmatch(value):
        return len(set(value)) > 4
    letters = sum(map(len, pieces := _PIECE.findall(value)))
    if letters >= 20 and value.isalnum() and _is_unspeakable(value):
        return True
    changes = len(pieces) - len(re.findall(r"[-_./:\\]+", value))
    return letters >= 10 and letters < 3.6 * changes and not reads_as_words(value)


def reads_as_words(value: str) -> bool:
    return 2 * sum(map(len, _LOWER_RUN.findall(value))) > len(value)


def _is_unspeakable(value: str) -> bool:
    """For a value in one case, which changes too seldom to be told by that."""
    has_few_vowels = 4 * len(_VOWEL.findall(value.lower())) < sum(map(str.isalpha, value))
    return (value.islower() or value.isupper()) and (has_few_vowels or len(_INNER_DIGITS.findall(value)) > 2)


def _is_mixed(value: str) -> bool:
    is_name = _CODE.fullmatch(value.replace("-", "_")) and not value.isalnum() and not _SIGN.search(value)
    has_letter = any(map(str.isalpha, value))
    return has_letter and not is_name and (any(map(str.isdigit, value)) or bool(_SIGN.search(value)))


def _repeats(name: str, value: str) -> bool:
    ours, theirs = (set(map(str.lower, _WORD.findall(text))) for text in (name, value))
    only_words = re.fullmatch(r"[A-Za-z_. -]+|[a-z_]+\d", value)
    return bool(only_words and theirs & ours and theirs <= ours | {"new", "old", "current", "x", "my"})
