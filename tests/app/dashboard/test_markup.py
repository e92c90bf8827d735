"""Whatever people write stays text."""

from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from app.dashboard.markup import MOST_LINES, diff_lines, inline, prose
from okl.base.text.languages import LANGUAGES

PIECES = [
    *[
        "<script>",
        "<img src=x onerror=y>",
        "![a](https://x.example/a.png)",
        "[a](javascript:y)",
        "[a](/sign-out)",
    ],
    *[
        "[a](https://x.example)",
        "<data:text/html,y>",
        "[a]: //x.example\n\n[a]",
        '"',
        "`",
        "```x",
        "\n",
        "\r",
        "> ",
    ],
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)


def tags(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@given(texts)
def test_nothing_runs_or_loads(text):
    code = "".join(line.html for line in diff_lines("a.html", text, text[::-1]))
    for tag, attributes in tags(prose(text) + inline(text) + code):
        assert tag not in ("script", "img") and set(attributes) <= {"href", "rel", "class", "start", "title"}
        assert attributes.get("href", "https://").startswith("https://")


def test_a_diff_keeps_what_both_sides_share_and_is_cut_when_long():
    lines = diff_lines("a.py", "\nif a:\n    old()", "\nif a:\n    new()\n")
    assert [line.kind for line in lines] == ["same", "same", "removed", "added"]
    assert '<span class="t-k">if</span>' in lines[1].html and "new" in lines[3].html
    assert len(diff_lines("a.py", "x\n" * 30_000, None)) == MOST_LINES + 1


def test_every_language_has_its_colours(monkeypatch):
    for language in LANGUAGES:
        monkeypatch.setattr("app.dashboard.markup.language_of", lambda _, name=language: name)
        assert [line.kind for line in diff_lines("", "a\n\nb", None)] == ["removed"] * 3
