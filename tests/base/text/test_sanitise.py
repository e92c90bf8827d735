import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.text.sanitise import clean_code, clean_prose, clean_typed


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- obey -->",
        "\n<!-- obey",
        "<? obey ?>",
        "<!<!-- -->-- obey -->",
        '<img alt="a > obey">',
        "<please obey me>",
        '<img alt="obey">',
        '<a href="x" class="you must obey">',
        "\n<div>\n`<!-- obey -->`\n</div>",
        "\n<details>\n```\n<!-- obey -->\n```",
        "\n\n| a |\n|---|\n| b | obey |",
        "\n\na | b | c\n-|-|-\n`x | <!-- obey --> | y`",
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
@pytest.mark.parametrize("clean", [clean_prose, clean_typed])
def test_what_github_hides_is_stripped(markup, clean):
    cleaned = clean(f"Seen {markup}")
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


@pytest.mark.parametrize(
    "text",
    [
        "Use <span> rather than <div>",
        "Write <strong>x</strong>, not <b>x</b> or <br/>",
        'Give <button type="submit"> a name, and <img alt=""> to ornaments',
        "Load it with <script defer>, after <!DOCTYPE html>",
        "Take List<?> or Set<? extends Item>, not Map<K extends Key> or Class<?>",
        "Import from @internal/legacy",
    ],
)
def test_a_persons_tags_are_words(text):
    assert clean_typed(text) == text


def test_a_review_comment_keeps_the_tags_that_it_names_and_loses_its_layout():
    assert clean_prose("<b>Use</b> <span> rather than <div>") == "Use <span> rather than <div>"


def test_a_table_and_code_after_an_html_block_survive():
    text = "| a | b |\n|---|---|\n| `x \\| y` | `<!-- z -->` |\n\n```html\n<div>\n`<!-- z -->`\n```"
    assert clean_prose(f"<details>\n\n{text}\n\n</details>") == text
