import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.text.sanitise import clean_prose, clean_typed
from okl.engine.lessons.values import Draft, Example
from okl.engine.threads.thread import Remark, Thread
from okl.engine.threads.wording import widen, word, word_text


def thread(body, *replies, code="stamp = utcnow()", path="src/report.py"):
    lines = code.split("\n")
    return Thread(
        remarks=(Remark("reviewer", body), *replies),
        pr_author="writer",
        path=path,
        diff_hunk="\n".join(["@@ -0,0 +1 @@", *(f"+{line}" for line in lines)]),
        anchored_lines=len(lines),
    )


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("Hi @ann, thanks! Could we maybe use `now(UTC)` here?", "Could we maybe use `now(UTC)` here?"),
        ("nit: please wrap slow calls in a timeout.", "please wrap slow calls in a timeout"),
        ("> use tabs\n\nWe always indent Python with spaces.", "We always indent Python with spaces"),
        (
            "Hm. `utcnow()` is naive. Always use `now(UTC)` instead.",
            "`utcnow()` is naive. Always use `now(UTC)` instead",
        ),
        ("Never use `http.Get`, it has no timeout. See the docs.", "Never use `http.Get`, it has no timeout"),
        ("Never import from @shop/old, as @ann knows", "Never import from `@shop/old`, as `@ann` knows"),
        ("Follow the [naming guide](https://example.com/a).", "Follow the naming guide"),
        ("请不要使用 `utcnow()`。它没有时区。", "请不要使用 `utcnow()`"),
    ],
)
def test_a_title_is_the_reviewers_own_advice(body, title):
    assert word(thread(body)).title == title


def test_a_long_sentence_is_cut_between_words_and_stays_whole_in_the_body():
    body = "Always use " + "long " * 80 + "names."
    draft = word(thread(body))
    assert (draft.title[-7:], draft.body) == (" long …", body)


@pytest.mark.parametrize(
    ("after", "title"), [("int n;", "Write `int n;` instead of `long n;`"), ("", "Remove `long n;`")]
)
def test_a_bare_suggestion_is_its_own_title(after, title):
    draft = word(thread(f"```suggestion\n{after}\n```", code="long n;"))
    assert (draft.title, draft.example) == (title, Example("src/report.py", "long n;", after))


@pytest.mark.parametrize(("code", "language"), [("char *name(void);", "c"), ("std::string name();", "cpp")])
def test_a_headers_language_follows_its_code(code, language):
    assert word(thread("Document the return value.", code=code, path="src/name.h")).language == language


def test_the_reason_stays_and_the_quotation_goes():
    draft = word(
        thread("Hey @bob!\n> why?\n\nUse aware datetimes here because naive ones crash the export. Thanks!")
    )
    assert draft.title == "Use aware datetimes here because naive ones crash the export"
    assert "why?" not in draft.body
    assert (draft.kind, draft.severity) == ("defect", "high")


@pytest.mark.parametrize(
    ("trusted", "is_bot", "heard"), [(True, False, True), (False, False, False), (True, True, False)]
)
def test_only_trusted_people_add_an_example(trusted, is_bot, heard):
    reply = Remark("other", "Because zones differ.\n```suggestion\nstamp = now(UTC)\n```", trusted, is_bot)
    draft = word(thread("Use aware datetimes.", Remark("writer", "Why?"), reply))
    assert (draft.example.after is not None) == heard


@pytest.mark.parametrize("body", ["", "> only a quotation", "@ann"])
def test_nothing_said_gives_no_draft(body):
    assert word(thread(body)) is None


def test_a_persons_own_words_are_kept():
    text = "I think we should use aware datetimes here, since servers differ."
    draft = word_text(text, thread("```suggestion\nstamp = now(UTC)\n```"))
    assert (draft.title, draft.body) == (text.rstrip("."), "")
    assert draft.example.after == "stamp = now(UTC)"
    assert word_text("Thanks").title == "Thanks"


@pytest.mark.parametrize(
    ("path", "body", "scope"),
    [
        ("tests/unit/test_a.py", "Use aware datetimes", ((), "python")),
        ("tests/unit/test_a.py", "Never sleep in tests", (("**/tests/**",), "python")),
        ("pkg/a_test.go", "Never sleep in tests", (("*_test.go",), "go")),
        ("CHANGELOG.md", "Keep each entry to one line", (("/CHANGELOG.md",), "markdown")),
        ("infra/main.bicep", "Use string interpolation", (("*.bicep",), None)),
        ("a.py", "Put the ticket in the commit message", ((), None)),
    ],
)
def test_scope_follows_the_evidence(path, body, scope):
    draft = word(thread(body, path=path))
    assert (draft.paths, draft.language) == scope


def test_scope_widens_to_cover_every_source():
    tests, specs = (Draft(title="t", paths=(path,), language="go") for path in ("tests/", "spec/"))
    assert widen([tests, specs]) == widen([specs, tests]) == (("spec/", "tests/"), "go")
    assert widen([tests, Draft(title="t", language="c")]) == ((), None)


PIECES = [
    *"`.,?()\n ",
    *("use ", "this ", "not ", "here", "@a ", "```suggestion\n", "\n```\n", "<!", "~~x~~", "--", "`b`", "是"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(texts, texts)
def test_any_comment_gives_a_clean_one_line_title(body, code):
    if draft := word(thread(clean_prose(body), code=code)):
        assert draft.title
        assert "\n" not in draft.title
        assert clean_typed(draft.title) == draft.title


@pytest.mark.parametrize("text", ["", "```py\nx = 1\n```", "> quoted", "<!-- hidden -->", "@ann"])
def test_a_persons_lesson_always_has_a_title(text):
    assert word_text(text).title.strip()
