"""Tell a file's format, and read it into checked lessons."""

import re
from pathlib import PurePosixPath

import msgspec

from okl.admin.exchange.archive import Archive
from okl.admin.exchange.archive_checks import checked_archive
from okl.base.errors import Invalid, OklError, TooLarge
from okl.engine.exchange.coderabbit import read_configuration
from okl.engine.exchange.learnings import is_log, read_log
from okl.engine.exchange.rule_files import read_rule_file
from okl.engine.exchange.seed_packs import Pack, read_pack
from okl.engine.exchange.spreadsheets import is_table, read_csv
from okl.engine.exchange.values import MOST_LESSONS, File, ParsedFile
from okl.engine.lessons.validation import checked_draft
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE

_MARKDOWN = ("md", "mdc", "markdown")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def read_file(file: File, repo: str) -> ParsedFile | Archive:
    try:
        found = _parse(file, repo)
        if len(found.lessons) > MOST_LESSONS:
            raise TooLarge(
                f"An import has at most {MOST_LESSONS:,} lessons. `okl backup` moves larger stores."
            )
        return checked_archive(found) if isinstance(found, Archive) else _checked(found)
    except (msgspec.DecodeError, RecursionError) as error:
        raise Invalid(f"{file.name} is neither an okl export nor a seed pack: {error}.") from None
    except OklError as error:
        raise type(error)(f"{file.name}: {error} Nothing was imported.") from None


def _parse(file: File, repo: str) -> ParsedFile | Archive:
    ending, text = file.name.rpartition(".")[2].lower(), file.content.removeprefix("\ufeff")
    if PurePosixPath(file.name).name in (PurePosixPath(each).name for each in (RULEBOOK_FILE, LEDGER_FILE)):
        raise Invalid("It is okl's own rulebook, which `okl learn` takes in from the default branch.")
    if "\0" in text:
        raise Invalid("It is not text.")
    if ending == "json" or (ending not in _MARKDOWN and text.lstrip().startswith("{")):
        if "format" in msgspec.json.decode(text, type=dict[str, msgspec.Raw]):
            return msgspec.json.decode(text, type=Archive)
        return read_pack(msgspec.json.decode(text, type=Pack))
    text = _plain(text)
    if ending in ("yaml", "yml"):
        return read_configuration(text)
    if ending in ("csv", "tsv") or (ending not in _MARKDOWN and is_table(text)):
        return read_csv(text, repo)
    if is_log(file.name, text):
        return read_log(text)
    return read_rule_file(file.name, text, {name: _plain(each) for name, each in file.included.items()})


def _plain(text: str) -> str:
    """Without what Windows, or pasting from a terminal or a web page, leaves behind."""
    return _COLOUR_CODE.sub("", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))).replace("\xa0", " ")


def _checked(reading: ParsedFile) -> ParsedFile:
    for incoming in reading.lessons:
        try:
            incoming.draft = checked_draft(incoming.draft)
        except OklError as error:
            raise type(error)(f"At {incoming.place}: {error}") from None
    return reading
