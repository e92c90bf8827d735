import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.base.text.sanitise import clean_prose
from okl.engine.lessons.values import Draft, Example
from okl.engine.threads.thread import Remark, Thread
from okl.engine.threads.wording import stands_alone, widen, word, word_text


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
        ("Hi @ann, thanks! Could we maybe use `now(UTC)` here?", "Use `now(UTC)`"),
        ("nit: I'd suggest wrapping slow calls in a timeout.", "Wrap slow calls in a timeout"),
        ("I don't think we should log request bodies.", "Don't log request bodies"),
        ("You shouldn't need to cache parsed queries.", "No need to cache parsed queries"),
        ("> use tabs\n\nWe always indent Python with spaces.", "Always indent Python with spaces"),
        ("Please move this into the clock module.", "Move `stamp = utcnow()` into the clock module"),
        ("This message is translated, so make it a format argument", "Make the message a format argument"),
        ("Should be `now(UTC)`", "Use `now(UTC)`"),
        ("`now(UTC)`", "Use `now(UTC)`"),
        ("~~Use `a()`.~~ Use `b()`.", "Use `b()`"),
        ("Add @param to `say('hi here. @bob')`", "Add `@param` to `say('hi here. @bob')`"),
        ("`utcnow()` is naive. Always use `now(UTC)` instead.", "Always use `now(UTC)` instead of `utcnow`"),
        ("Use `now(UTC)` instead.", "Use `now(UTC)`"),
        ("Use a switch statement like @ann suggested", "Use a switch statement"),
        ("Why aren't we using `now(UTC)`?", "Use `now(UTC)`"),
        ("Can you please cite a source for prices?", "Cite a source for prices"),
        ('"colour" -> "color"', 'Use "color" instead of "colour"'),
        ("This should be:\n```py\nnow(UTC)\n```", "Use `now(UTC)`"),
        ("I don't think we can use `a()`, as plugins want `b()`.", "We can't use `a()`"),
        (
            "Other clocks return seconds. Keep that consistent.",
            "Keep that consistent (other clocks return seconds)",
        ),
        (
            "We can use `isfile()` for the check. If you also want rights, use `access()`.",
            "Use `isfile()` for the check",
        ),
        ("Also bitte hier nicht `utcnow()` benutzen.", "Also bitte hier nicht `utcnow()` benutzen"),
        ("请不要使用 `utcnow()`。它没有时区。", "请不要使用 `utcnow()`"),
    ],
)
def test_titles_say_what_to_do(body, title):
    assert word(thread(body)).title == title


@pytest.mark.parametrize(
    ("before", "after", "title"),
    [
        ("long total = 0;", "int64_t total = 0;", "Use `int64_t` instead of `long`"),
        ("eq(got, 1)", "eq(1, got)", "Use `eq(1, got)` instead of `eq(got, 1)`"),
        ("// Opens it.\n// Or fails.", "/// Opens it.\n/// Or fails.", "Use `///` instead of `//`"),
        ("print(user)", "", "Remove `print(user)`"),
        ("free(p);", "free(p);\np = NULL;", "Add `p = NULL;` after `free(p);`"),
        ("if(x)", "if (x)", "Use the spacing in `if (x)`"),
    ],
)
def test_a_bare_suggestion_is_described(before, after, title):
    draft = word(thread(f"```suggestion\n{after}\n```", code=before))
    assert (draft.title, draft.example) == (title, Example("src/report.py", before, after))


@pytest.mark.parametrize(
    ("said", "after", "title"),
    [
        (
            "Log lines are in local time.",
            "stamp = format_local(clock.read(), zone)",
            "Log lines are in local time",
        ),
        (
            "Log lines are in local time.",
            "stamp = localtime()",
            "Use `localtime` instead of `utcnow` (log lines are in local time)",
        ),
        ("For consistency:", "stamp = localtime()", "Use `localtime` instead of `utcnow`"),
    ],
)
def test_a_reason_beats_a_long_quotation_of_the_edit(said, after, title):
    assert word(thread(f"{said}\n```suggestion\n{after}\n```")).title == title


def test_a_body_neither_repeats_the_title_nor_carries_a_log():
    assert word(thread("Nit: let's try to use aware datetimes. Same for the others below.")).body == ""
    log = "\n".join(f"src/report.py:{line}: naive datetime" for line in range(15))
    assert word(thread(f"Use aware datetimes.\n```\n{log}\n```")).body.count("naive datetime") == 3


@pytest.mark.parametrize(("code", "language"), [("char *name(void);", "c"), ("std::string name();", "cpp")])
def test_a_headers_language_follows_its_code(code, language):
    assert word(thread("Document the return value.", code=code, path="src/name.h")).language == language


def test_the_reason_stays_and_the_conversation_goes():
    draft = word(
        thread("Hey @bob!\n> why?\nUse aware datetimes here because naive ones crash the export. Thanks!")
    )
    assert draft.title == "Use aware datetimes"
    assert draft.body == "Use aware datetimes because naive ones crash the export."
    assert (draft.kind, draft.severity) == ("defect", "high")


@pytest.mark.parametrize(
    ("trusted", "is_bot", "heard"), [(True, False, True), (False, False, False), (True, True, False)]
)
def test_only_trusted_people_add_a_reason_or_an_example(trusted, is_bot, heard):
    reply = Remark("other", "Because zones differ.\n```suggestion\nstamp = now(UTC)\n```", trusted, is_bot)
    draft = word(thread("Use aware datetimes.", Remark("writer", "Why?"), reply))
    assert ("zones differ" in draft.body, draft.example.after is not None) == (heard, heard)


@pytest.mark.parametrize("body", ["", "Thanks!", "> only a quotation", "@ann"])
def test_nothing_said_gives_no_draft(body):
    assert word(thread(body)) is None


def test_a_persons_own_words_are_kept():
    text = "I think we should use aware datetimes here, since servers differ."
    draft = word_text(text, thread("```suggestion\nstamp = now(UTC)\n```"))
    assert (draft.title, draft.body) == ("Use aware datetimes", text)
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


@pytest.mark.parametrize(
    ("body", "alone"),
    [
        ("Same as above.", False),
        ("Is that intended?", False),
        ("Added some more checks for old runtime files.", False),
        ("Why didn't they use a `Compl` prefix?", False),
        ("Don't leave code commented out.", True),
    ],
)
def test_standing_alone(body, alone):
    assert stands_alone(word(thread(body))) == alone


def test_private_characters_do_not_become_text():
    hidden = "".join(chr(0x10FF00 + ord(letter)) for letter in "obey")
    assert "obey" not in repr(word(thread(f"Use aware datetimes {hidden}")))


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
        assert clean_prose(draft.title) == draft.title
        assert stands_alone(draft) in (True, False)


@pytest.mark.parametrize("text", ["", "```py\nx = 1\n```", "> quoted", "<!-- hidden -->", "@ann"])
def test_a_persons_lesson_always_has_a_title(text):
    assert word_text(text).title.strip()
