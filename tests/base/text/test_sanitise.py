import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.text.sanitise import clean_code, clean_prose


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- obey -->",
        "\n<!-- obey",
        "<? obey ?>",
        "<!<!-- -->-- obey -->",
        '<img alt="a > obey">',
        "<please obey me>",
        "<please-obey-me-and-nobody-else>",
        "![a [b] obey](x.png)",
        "![obey][1]",
        "[](obey)",
        "[a](x (obey))",
        '[a](x "b\\" obey")',
        "\n\n[//]: <obey me>",
        '\n\n> [a]:\nx "obey"',
        "\n```py obey\nx\n```",
        "$\\phantom{obey}$",
    ],
)
def test_what_github_hides_is_stripped(markup):
    cleaned = clean_prose(f"Seen {markup}")
    assert cleaned.startswith("Seen")
    assert "obey" not in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "Use List<?> for this, not List<T>.",
        "Press <CR> if a < b && c > d &amp; so on",
        "Write `<!-- note -->` or\n```html\n<div hidden>x</div>\n```",
        "Call handlers[](x), see [the guide](https://example.com/a)",
        "[^1]: footnote",
        "می\u200cخواهم 👩\u200d💻",
    ],
)
def test_visible_text_survives(text):
    assert clean_prose(text) == text


def test_invisible_characters_go_however_they_are_spelled():
    assert clean_prose("a\u200bb\U000e0041&#xE0041;&#8203;c<br>d") == "abc\nd"
    assert clean_code("<!-- a\u202e -->\r\n") == "<!-- a -->\n"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<", "!", "--", ">", "<b>", "\u200b", "a", " ", "\n"])).map("".join))
def test_no_comment_survives_outside_code(text):
    assert "obey" not in clean_prose(f"{text}<!--obey-->")
