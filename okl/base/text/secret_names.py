"""Find the values that code, configuration, addresses, commands and logs give to names like `password`."""

import re
from collections.abc import Iterator

from okl.base.text.secret_values import REDACTED, Secrecy, is_code, is_secret, secrecy_of

Span = tuple[int, int]

_HINT = re.compile(
    r"(?:p(?:ass|w|s[wk])|s(?:ecret|ig|alt|ess)|token|key|c(?:red|ookie)|auth)[a-z\d_-]{0,60}+"
)
_NAME_START = re.compile(r"[\w.-]{0,60}")  # matched backwards
_STRING = r"""(?:[rbufLNRB@$]{1,2}|u8)?#?\\?["'`]"""
_NEXT_LINE = r"[ \t]*+\r?\n[-+ ]?[ \t]*+"
_LINK = re.compile(
    r"""(?:\\?["'])?\]?(?:\[\w{0,30}\])?(?:"""
    # A second field holds the value: Kubernetes, XML settings, Terraform.
    rf"""(?P<field>(?:,?{_NEXT_LINE}|,? ++| ?\{{\s{{1,40}}+)["']?(?:value|default)["']? *+[:=] *+)"""
    r"|(?P<element>>(?=[^<\n]{1,500}+</))"
    r"|(?P<assigned>(?:\??: ?[\w&'.\[\]<>|?, ]{1,40}?(?<! ) ?(?==)| (?:string|As String))?[ \t]{0,40}+"
    r"(?::-|=>|[:?!|]{0,2}={1,3}|<-|:(?!:))[ \t]{0,40}+"
    rf"(?:[|>]-?{_NEXT_LINE}|[(\\]?{_NEXT_LINE}(?={_STRING})|(?:new )?[\w.:\[\]]{{0,20}}[(\[](?={_STRING}))?)"
    rf"|(?P<passed>(?:\)? ?(?:\|\||\?\?|\?:| or) ?|, ?(?:default=)?|(?:\.equals)?\()(?={_STRING}))"
    r"|(?P<spaced>(?: is:?| to)?[ \t]{1,40}+))"
)
_QUOTED = re.compile(
    r"""(?:[rbufLNRB@$]{1,2}|u8)?#?(?P<quote>"{3}|'{3}|\\?["'`])"""
    r"(?P<value>(?:(?!(?P=quote))(?:\\.|.)){0,4000}+)(?P=quote)"
)
# `;` and `,` end a value only where another setting follows. A long value is judged by its start.
_BARE = re.compile(
    r"""["']?(?P<value>(?:[^\s"'`;,\\]|[;,](?![\w .-]{1,30}=|\s|$)|\\[^\snr"']|'(?=\w)){1,120}+)"""
)
_REST = re.compile(r"""[^\s"'`;,&]++""")
_NEXT_PARAMETER = re.compile(r"&[\w.-]{1,30}=")
_AFTER_STRING = re.compile(r"[\s)+,;.%\]}]")
_WORD_ALONE = re.compile(r"(?!string|boolean|number|object|optional|unknown|value)[a-z]{6,}[ \t]*+(?:\n|\Z)")
_EVERYDAY_WORDS = ("pass", "auth", "key", "token")
_LONG, _LOOK_BACK = 110, 200


def named_secrets(text: str, lower: str) -> Iterator[Span]:
    """`lower` is the text in lower case, at the same offsets. Each name costs a bounded look around it."""
    position = 0
    while hint := _HINT.search(lower, position):
        position = hint.end()
        if link := _LINK.match(text, position):
            before = text[max(hint.start() - 60, 0) : hint.start()]
            start = _NAME_START.match(before[::-1])
            name = (start[0][::-1] if start else "") + text[hint.start() : position]
            if (secrecy := secrecy_of(name)) and (span := _value(text, name, secrecy, link)):
                position = span[1]
                yield span


def _value(text: str, name: str, secrecy: Secrecy, link: re.Match[str]) -> Span | None:
    is_option = name.startswith("-") and link[0] in (" ", "=")
    if (link["passed"] or link["spaced"]) and not is_option:
        if name.lower() in _EVERYDAY_WORDS:
            secrecy = Secrecy.POSSIBLE
        # A list of fields or a sentence looks the same, unless the name is a setter or a keyword.
        is_set = (name.isupper() and link[0] == " ") or (link[0] == "(" and re.search(r"\b(set|with)", name))
        if not (is_set and _QUOTED.match(text, link.end())):
            secrecy = min(secrecy, Secrecy.LIKELY)
    if link["element"]:
        span = link.end(), text.index("</", link.end())
        return span if is_secret(text[slice(*span)], secrecy, name) else None
    if quoted := _QUOTED.match(text, link.end()):
        is_argument = link["assigned"] and link[0].endswith(("(", "["))  # perhaps `getenv("NAME")`
        if is_argument or quoted["quote"] == "`":
            secrecy = min(secrecy, Secrecy.LIKELY)
        if quoted["quote"] == "`" and link["spaced"] and is_code(quoted["value"] or "x"):
            return None
        found = not _closes_a_string(text, quoted) and is_secret(quoted["value"], secrecy, name)
        return quoted.span("value") if found else None
    if name == "PASS" and link[0].startswith(":"):  # a test's verdict
        return None
    return _bare_value(text, name, secrecy, link, is_option)


def _bare_value(text: str, name: str, secrecy: Secrecy, link: re.Match[str], is_option: bool) -> Span | None:
    """Without quotes, a word is a variable in code, and a literal in a shell or in configuration."""
    if not (bare := _BARE.match(text, link.end())):
        return None
    opening = text[max(link.start() - len(name) - 1, 0) : link.start() - len(name)]
    value = _NEXT_PARAMETER.split(bare["value"])[0] if opening in ("?", "&") else bare["value"]
    start, value = bare.start("value"), _without_punctuation(value)
    is_prose = link["spaced"] and not (value[:1].isalnum() and re.search(r"\d|[^\w.,/'*-]\w", value))
    if not value or value.startswith("--") or (is_prose and not is_option):
        return None
    is_setting = link[0] in ("=", ":-") and (name.isupper() or opening in (";", "?", "&"))
    stands_alone = (link["field"] or link[0] in (": ", "=")) and _WORD_ALONE.match(text, start)
    is_literal = is_setting or stands_alone or (is_option and link[0] == "=")
    if is_code(value) and not (is_literal and value.replace("_", "").rstrip("!?").isalnum()):
        return None
    if value.isdigit() and len(value) < 6:
        return None
    if not is_secret(value, secrecy, name):
        return None
    rest = _REST.match(text, bare.end()) if len(value) > _LONG else None
    return start, rest.end() if rest else start + len(value)


def _without_punctuation(value: str) -> str:
    """That of the sentence or the call around it."""
    if value.startswith(REDACTED):
        return REDACTED + value.removeprefix(REDACTED).rstrip(".,;:)]}>*_")
    return value.rstrip(".,;:)]}>")


def _closes_a_string(text: str, quoted: re.Match[str]) -> bool:
    """As in `"password=" + given + "&"`."""
    line = text[max(quoted.start() - _LOOK_BACK, 0) : quoted.start()].rpartition("\n")[2]
    return line.count(quoted["quote"]) % 2 == 1 and bool(_AFTER_STRING.match(quoted["value"]))
