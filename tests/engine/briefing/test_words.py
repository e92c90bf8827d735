import pytest
from hypothesis import given
from hypothesis import strategies as st

from okl.base.text.words import words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("getUserName", "get_user_name"),
        ("HTTPServer", "http_server"),
        ("validates", "validation"),
        ("logging", "logs"),
        ("retries", "Retry"),
        ("optimized", "optimization"),
    ],
)
def test_spellings_of_one_thing_give_the_same_words(one, other):
    assert words(one) == words(other)


def test_a_compound_name_is_found_by_its_parts_and_whole():
    assert set(words("parse config")) < set(words("parseConfig"))


def test_scripts_without_spaces_are_matched_by_pairs():
    assert set(words("日本語")) < set(words("日本語のテスト"))


@given(st.text())
def test_any_text_gives_words_that_can_be_stored(text):
    assert all(word and word.encode() and "\n" not in word for word in words(text))
