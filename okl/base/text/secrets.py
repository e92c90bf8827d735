"""Recognise credentials in text and replace them. It takes linear time, and every line stays a line."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache

from okl.base.text.secret_names import Span, named_secrets
from okl.base.text.secret_values import REDACTED, Secrecy, is_generated, is_secret, reads_as_words

__all__ = ["REDACTED", "redact", "secrets_in", "without"]

# A long run of the characters that tokens are made of. Only such a run is tried against the formats.
_RUN = re.compile(r"[\w.+/=:$~-]{15,}", re.ASCII)
_FORMATS = (
    r"(?<![A-Za-z\d])(?<!\w[_-])(?:gh[pousr]_[\w.-]{20,}|github_pat_\w{20,}|okl_[\w-]{30,}"
    r"|gl(?:pat|ptt|rt|dt|cbt)-[\w.-]{20,}|gl(?:sa|c)_[\w+/=]{32,}"
    r"|(?:AKIA|ASIA)[0-9A-Z]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"
    r"|(?:xox[abeprs]|xapp)-[\w-]{10,}|sk-(?=[\w-]{0,60}\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}"
    r"|(?:whsec|npm|hf|gsk|r8|lin_api|ntn|sbp|rubygems|do[opr]_v1|shp(?:at|ss|ca|pa)|sntry[su])_[A-Za-z\d]{30,}"
    r"|whsec_\w{20,}|pypi-AgE[\w-]{30,}|SG\.[\w-]{20,}+\.[\w-]{20,}|dckr_pat_[\w-]{20,}|hv[sb]\.[\w-]{24,}"
    r"|(?:SK|dapi|key-|pul-)[\da-f]{32,}|(?:PMAK|NRAK|xkeysib|sq0atp|sq0csp)-[\w-]{22,}|ATATT3[\w=-]{30,}"
    r"|dp\.(?:pt|st)\.[\w.]{40,}|AGE-SECRET-KEY-1\w{50,}|eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"
    r"|\$(?:2[aby]|apr1|argon2id?|[56y])\$[\w./$=+]{25,})"
    r"|(?<=\d{6}:)AA[\w-]{33}\b|(?<=hooks\.slack\.com/services/)[\w/]{20,}|(?<=/api/webhooks/)\d{15,20}/[\w-]{40,}"
)
# A line of a private key, or a key with no name. A diff's mark or an escaped line break may come before it.
_BASE64 = r"(?:(?<=\\n)|(?<![^\s\"'`>(,])[-+]?+)(?P<value>[A-Za-z\d+/]{32,}+={0,2}+)(?![\w(-]|\.\w)"
_KEY_WIDTH = 60
_BREAK = r"""(?:\\[rn]|[\s"',+>#\\-]){1,80}"""
_LAST_KEY_LINE = (
    rf"{re.escape(REDACTED)}{_BREAK}+(?P<value>[A-Za-z\d+/]{{1,76}}+(?:==?(?![\w=\"'])|=*+(?={_BREAK}END )))"
)
_KEY_BLOCK = r"BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:(?P<inside>.*?))(?:-----END|\Z)"
_KEY_LINE = r"(?:(?<=\\n)|(?<![A-Za-z\d/\\])(?!\+))[A-Za-z\d+/]{16,}={0,2}"

_ARGUMENT = r"""(?P<quote>["'])?(?P<value>(?(quote)[^"'\n]{1,200}+|(?!-)[^\s"'`]{1,200}+))"""
_LATER = r"\b[^\n|;]{0,200}? "
# Where a credential stands without a name: a hint that is quick to look for, the place, and how sure it is.
_PLACES = (
    (
        ("://",),
        r"://[^\s/:@\"']{0,200}+:(?!\d{1,5}[/?]|(?i:pass(?:word)?)@)"
        r"(?P<value>[^\s@\"]{1,500}+(?:@[^\s/@\"',]{1,100}+(?=@)){0,5})@",
        Secrecy.CERTAIN,
    ),
    (("://",), r"://(?P<value>[\w-]{16,200}+)(?::x-oauth-basic)?@", Secrecy.POSSIBLE),
    (("@tcp(",), r"\w:(?P<value>[^\s:]{1,100}?)@tcp\(", Secrecy.CERTAIN),
    (("jdbc:oracle",), r":thin:\w{1,60}/(?P<value>[^\s@]{1,100}+)@", Secrecy.CERTAIN),
    (("bearer ",), r"(?i:bearer) ++(?P<value>[\w.~+/=-]++)", Secrecy.LIKELY),
    (
        ("authorization",),
        r"(?i:authorization\W{1,8}(?:basic|token|bot|api-?key)) ++(?P<value>[\w.~+/=-]++)",
        Secrecy.LIKELY,
    ),
    (("mysql", "mariadb"), rf"(?:mysql\w{{0,10}}|mariadb){_LATER}-p{_ARGUMENT}", Secrecy.CERTAIN),
    (
        ("sshpass", " login ", "mongo", "sqlcmd"),
        rf"(?:sshpass|(?:docker|podman|az|oc|cf|registry) login|mongo\w{{0,10}}|sqlcmd){_LATER}-[pP] ?{_ARGUMENT}",
        Secrecy.CERTAIN,
    ),
    (("redis-cli",), rf"redis-cli{_LATER}-a {_ARGUMENT}", Secrecy.CERTAIN),
    (
        ("curl",),
        rf"curl{_LATER}(?:-u ?|--(?:proxy-)?user[ =])[\"']?[^\s:]{{0,100}}+:{_ARGUMENT}",
        Secrecy.CERTAIN,
    ),
    (("-stdin", "sudo -s"), rf"echo {_ARGUMENT}[\"']? \|[^\n|]{{0,200}}?(?:-stdin|sudo -S)", Secrecy.CERTAIN),
    (("identified ",), rf"(?i:identified (?:with \w{{1,40}} )?by) (?=[\"']){_ARGUMENT}", Secrecy.CERTAIN),
    (("securestring",), rf"SecureString (?:-String )?(?=[\"']){_ARGUMENT}", Secrecy.CERTAIN),
    (
        ("auth", "credential", "login(", "connect"),
        r"(?:[Aa]uth(?:enticate)?|[Cc]redentials?|[Ll]ogin|[Cc]onnect(?:ion)?)(?: ?= ?)?\("
        rf"(?:[^(),\n]{{1,200}}+, ?){{1,2}}(?=[\"']){_ARGUMENT}[\"'][,)]",
        Secrecy.LIKELY,
    ),
)
_SHORTEST_KNOWN, _MOST_KNOWN = 8, 100
_WORDS = re.compile(r"[a-z_ -]+")
# Most texts need few of the patterns, and a hook should not wait for the rest.
_compiled = cache(re.compile)


def redact(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _replaced(text, _key_blocks(text))
    text = _replaced(text, _spans(text))
    if REDACTED in text:
        text = _replaced(text, (found.span("value") for found in _compiled(_LAST_KEY_LINE).finditer(text)))
    return text


def secrets_in(text: str) -> set[str]:
    """Those that are peculiar enough to be known again where they stand without their name."""
    values = (text[start:end].removeprefix(REDACTED) for start, end in _spans(text))
    return {value for value in values if len(value) >= _SHORTEST_KNOWN and not _WORDS.fullmatch(value)}


def without(known: Collection[str], text: str) -> str:
    """For a text that may repeat the secrets of another, as a comment does those of its code."""
    for value in sorted(known, key=lambda value: (-len(value), value))[-_MOST_KNOWN:]:
        text = text.replace(value, REDACTED)
    return text


@lru_cache(maxsize=16)  # each comment of a thread brings the same hunk
def _spans(text: str) -> tuple[Span, ...]:
    lower = text.encode("ascii", "replace").lower().decode()  # unlike `str.lower`, this keeps the offsets
    return (*_tokens(text), *_placed(text, lower), *named_secrets(text, lower))


def _key_blocks(text: str) -> Iterator[Span]:
    for block in _compiled(_KEY_BLOCK).finditer(text):
        for line in _compiled(_KEY_LINE).finditer(text, *block.span("inside")):
            if is_generated(line[0]) or not (line[0].isalpha() or reads_as_words(line[0])):
                yield line.span()


def _tokens(text: str) -> Iterator[Span]:
    for run in _RUN.finditer(text):
        start, end = run.span()
        start += text[start - 1 : start + 1] == "\\n"
        yield from (
            (start + each.start(), start + each.end())
            for each in _compiled(_FORMATS).finditer(text[start:end])
        )
        found = _compiled(_BASE64).match(text, start) if end - start >= 32 else None
        if found and _is_key_material(found["value"]):
            yield found.span("value")


def _is_key_material(value: str) -> bool:
    """Hashes are in one case, and paths, names and alphabets read as words."""
    if value in (value.lower(), value.upper()) or "abcdef" in value or reads_as_words(value):
        return False
    is_hex = re.fullmatch(r"(?:0x)?[\da-fA-F]+", value)
    return not is_hex and (len(value) >= _KEY_WIDTH or is_generated(value))


def _placed(text: str, lower: str) -> Iterator[Span]:
    for hints, place, secrecy in _PLACES:
        if any(map(lower.__contains__, hints)):
            for found in _compiled(place).finditer(text):
                if is_secret(found["value"], secrecy, "password"):
                    yield found.span("value")


def _replaced(text: str, spans: Iterable[Span]) -> str:
    """Spans that overlap become one."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
