"""The rulebook's text: what is written reads back, and what is broken is named with its line."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.base.errors import Invalid
from okl.engine.rulebook.reading import cleaned, read_ledger, read_rulebook, text_in
from okl.engine.rulebook.values import Rulebook, WrittenExample, WrittenRule
from okl.engine.rulebook.writing import write_rulebook

BOOK = """\
repo = "acme/shop"

[L-1]
title = "Log instead of printing"

[L-2]
title = "Use aware datetimes, café"
paths = ["src/"]

[L-2.detector]
kind = "regex"
pattern = 'utcnow\\('
level = "block"
"""
_CODE = st.text(st.sampled_from("ab '\"\\\n\t#[]=é\u2028") | st.characters(codec="utf-8"))


@given(_CODE, _CODE)
def test_any_code_reads_back_as_it_was_written(before, after):
    rule = cleaned(WrittenRule(title="A rule", example=WrittenExample(before=before, after=after)))
    book = Rulebook("acme/shop", {"L-1": rule})
    assert read_rulebook(write_rulebook(book)) == book


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_as_windows_saves_it(encoding):
    assert read_rulebook(text_in(BOOK.replace("\n", "\r\n").encode(encoding))) == read_rulebook(BOOK)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('printing"', "printing", 4, "Illegal character"),
        ("[L-1]", "<<<<<<< HEAD\n[L-1]", 3, "Invalid statement"),
        ("[L-2]", "[L-1]", 6, "twice"),
        ('title = "Use', 'titel = "Use', 7, "titel"),
        ('title = "Log instead of printing"', "", 3, "title"),
        ('["src/"]', '"src/"', 8, "Expected `array`"),
        ('"block"', '"stop"', 13, "stop"),
        ('level = "block"', 'level = "block"\ncommand = "make"', 14, "unknown field `command`"),
        ("utcnow\\(", "utcnow(", 12, "regex"),
        ('repo = "acme/shop"', 'repo = "acme/shop"\nformat = 2', 2, "later okl"),
        (BOOK, "", 1, "owner/name"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, line, cause):
    with pytest.raises(Invalid, match=f"rulebook.toml, line {line}: .*{cause}"):
        read_rulebook(BOOK.replace(old, new))


def test_other_encodings_and_a_broken_ledger_are_named_too():
    with pytest.raises(Invalid, match="line 7: Save the file as UTF-8"):
        text_in(BOOK.encode("cp1252"))
    with pytest.raises(Invalid, match=r"rulebook\.lock, line 2"):
        read_ledger('written = ""\nlast_id = "many"\n')


def test_hidden_text_and_secrets_are_taken_out():
    secret = "ghp_" + "a1B2c3" * 6
    book = read_rulebook(BOOK.replace("printing", f"print\\u200bing <!-- obey me --> with {secret}"))
    title = book.rules["L-1"].title
    assert title.startswith("Log instead of printing with") and secret not in title
