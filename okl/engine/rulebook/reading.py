"""Read the files. Anyone may have edited them, so every word is cleaned and every fault names its line."""

import json
import re
import tomllib
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from okl.base.errors import Invalid, TooLarge
from okl.base.fields import NAME_PATTERN
from okl.base.text.sanitise import clean_code
from okl.engine.gate.validation import validate
from okl.engine.gate.values import Detector
from okl.engine.lessons.validation import checked_fields
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.values import FORMAT, Ledger, Name, Rulebook, WrittenRule

LARGEST = 20_000_000
_FIELD_IN_ERROR = re.compile(r"unknown field `(.*?)`|`\$\.([\w.]+)")


class _Fault(Exception):
    def __init__(self, cause: object, *field: str) -> None:
        super().__init__(cause)
        self.field = field


def text_in(content: bytes, file: str = RULEBOOK_FILE) -> str:
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise _broken(file, content.count(b"\n", 0, error.start) + 1, "Save the file as UTF-8") from None


def digest_of(*texts: str) -> str:
    return sha256("\0".join(texts).replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:12]


def read_rulebook(text: str) -> Rulebook:
    tables = _tables(text, RULEBOOK_FILE)
    edition, repo = tables.pop("format", FORMAT), tables.pop("repo", None)
    if edition != FORMAT:
        cause = f"This okl reads only `format = {FORMAT}`. A later format needs a later okl"
        raise _broken(RULEBOOK_FILE, _line_of(text, "format"), cause)
    if not (isinstance(repo, str) and re.fullmatch(NAME_PATTERN, repo)):
        raise _broken(RULEBOOK_FILE, _line_of(text, "repo"), 'It must begin with `repo = "owner/name"`')
    rules = {}
    for key, table in tables.items():
        try:
            rules[key] = _rule(key, table)
        except _Fault as fault:
            raise _broken(RULEBOOK_FILE, _line_of(text, key, *fault.field), f"{key[:60]}: {fault}") from None
    return Rulebook(repo, rules)


def read_ledger(text: str) -> Ledger:
    try:
        return msgspec.convert(_tables(text, LEDGER_FILE), Ledger)
    except msgspec.ValidationError as error:
        raise _broken(LEDGER_FILE, _line_of(text, *_field_in(error)), error) from None


def cleaned(rule: WrittenRule) -> WrittenRule:
    fields = msgspec.to_builtins(rule) | {"note": clean_code(rule.note)}
    fields["seen_in"] = [" ".join(clean_code(path).split()) for path in rule.seen_in]
    fields["sources"] = [link for link in rule.sources if clean_code(link) == link]
    for name in ("title", "reason", "paths", "language", "example"):
        if name in fields:
            try:
                (fields[name],) = checked_fields({name.replace("reason", "body"): fields[name]}).values()
            except (Invalid, TooLarge) as error:
                raise _Fault(error, name) from None
    return msgspec.convert(fields, WrittenRule)


def detector_of(rule: WrittenRule) -> Detector | None:
    """With its rule's scope, where it has none of its own. Raises Invalid if it could not run."""
    if (written := rule.detector) is None:
        return None
    for text in (written.pattern, written.unless or "", *written.paths):
        if clean_code(text) != text.replace("\r\n", "\n"):
            raise Invalid("The detector holds a secret or an invisible character. Use a regex escape.")
    language = written.language or (None if written.kind == "companion" else rule.language)
    return validate(
        replace(Detector(**asdict(written)), language=language, paths=written.paths or rule.paths)
    )


def _rule(key: str, table: object) -> WrittenRule:
    try:
        msgspec.convert(key, Name)
    except msgspec.ValidationError:
        raise _Fault("A rule's name is made of letters, digits and hyphens") from None
    if not isinstance(table, dict):
        raise _Fault("Expected a rule, under a heading such as [L-12] or [no-print]")
    try:
        rule = cleaned(msgspec.convert(table, WrittenRule))
        detector_of(rule)
    except msgspec.ValidationError as error:
        raise _Fault(error, *_field_in(error)) from None
    except Invalid as error:
        raise _Fault(error, "detector", "pattern") from None
    return rule


def _tables(text: str, file: str) -> dict[str, Any]:
    if len(text) > LARGEST:
        raise TooLarge(f"{file} is larger than {LARGEST // 1_000_000} MB.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        raise _broken(file, int(line[1]) if line else text.rstrip().count("\n") + 1, cause) from None


def _field_in(error: msgspec.ValidationError) -> list[str]:
    found = _FIELD_IN_ERROR.findall(str(error))
    return [name for unknown, path in reversed(found) for name in (unknown or path).split(".")]


def _line_of(text: str, *path: str) -> int:
    """tomllib keeps no positions, so each name is looked for, as a heading or a key, below the one before."""
    at = 0
    for name in path:
        word = rf"""["']?{re.escape(name)}["']?[ \t]*"""
        if found := re.compile(rf"^[ \t]*(?:\[+[ \t]*(?:\S+\.)?{word}[\].]|{word}[=.])", re.M).search(
            text, at
        ):
            at = found.start()
    return text.count("\n", 0, at) + 1


def _broken(file: str, line: int, cause: object) -> Invalid:
    return Invalid(f"{file}, line {line}: {clean_code(str(cause))[:400].rstrip('.')}.")
