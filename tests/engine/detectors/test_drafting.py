import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.detectors.drafting import draft
from okl.engine.detectors.phrases import Swap, swaps
from okl.engine.detectors.values import Objection
from okl.engine.gate.engine import scan


def objection(before, words="", after=None, path="app.py", pr=1, added=""):
    return Objection(path=path, before=before, after=after, words=words, pr=pr, added=added)


def pattern_of(*objections):
    drafted = draft(objections)
    return drafted and drafted.detector.pattern


@pytest.mark.parametrize(
    "words",
    [
        "Use `new()` instead of `old()`.",
        "Why not use `new()` here rather than calling `old()`?",
        "Instead of `old()`, we should use `new()`",
        "Prefer `new()` over `old()`",
        "I think `new()` is preferred over `old()`.",
        "use `new()`, not `old()`",
        "Please replace this `old()` with `new()`",
        "We moved from `old()` to `new()` last year",
        "`old()` should be `new()`",
        "`old()` -> `new()`",
        "`old()` is deprecated and naive. Our convention is `new()`.",
        "`old()` was deprecated in favour of `new()`",
        "We never use `old()` in this codebase.\r\nAlways use `new()` instead.",
        "Don’t call old(), use new()",
        "**Avoid** `old()`; `new()` should be used",
    ],
)
def test_the_ways_to_say_use_this_instead_of_that(words):
    assert swaps(words) == [Swap("old()", "new()")]


@pytest.mark.parametrize(
    "words",
    [
        "> Use `new()` instead of `old()`\n\nWhy?",
        "~~Use `new()` instead of `old()`~~ never mind",
        "```\nuse `new()` instead of `old()`\n```",
        "What happens if we don't call `old()`?",
        "This should be in `table` and should not use `old()`.",
        "If this is only for Windows, avoid `old()`",
        "Does `old()` call `new()`?",
    ],
)
def test_quotations_questions_and_local_remarks_name_no_swap(words):
    assert swaps(words) == []


@pytest.mark.parametrize(
    ("path", "before", "words", "after", "flagged", "spared"),
    [
        (
            "a.py",
            "t = datetime.utcnow()",
            "Don't use `utcnow`",
            None,
            "f(datetime.utcnow(\n))",
            "# datetime.utcnow()",
        ),
        (
            "a.py",
            "t = datetime.now()",
            "`datetime.now(UTC)`, please",
            "t = datetime.now(UTC)",
            "datetime.now()",
            "datetime.now(tz)",
        ),
        (
            "a.py",
            "r = requests.get(url)",
            "Always pass a timeout",
            "r = requests.get(url, timeout=5)",
            "requests.get(x)",
            "requests.get(x, timeout=1)",
        ),
        (
            "a.py",
            "run(line, shell=True)",
            "Never use `shell=True`",
            None,
            "call(x, shell = True)",
            "x = 'shell=True'",
        ),
        (
            "a.py",
            "if user == None: pass",
            "Use `x is None` instead of `x == None`",
            None,
            "ok = a == None",
            "ok = a is None",
        ),
        (
            "a.c",
            "if (strcmp(a, b) == 0) {",
            "",
            "if (strequal(a, b)) {",
            "int f() { return strcmp(x, y) == 0; }",
            "int f() { return strcmp(x, y) < 0; }",
        ),
        (
            "a.c",
            "long offset;",
            "Please use `int64_t` instead of `long`",
            None,
            "long n = 1;",
            "long long n; // too long",
        ),
        (
            "a.lua",
            "local out = vim.fn.system({ 'ls' })",
            "use `vim.system():wait()`",
            None,
            "vim.fn.system(c)",
            "vim.system(c)",
        ),
        (
            "a.lua",
            "assert.is_false(x)",
            "don't use the `assert` module",
            None,
            "assert.same(a, b)",
            "assert(a)",
        ),
        (
            "a.rs",
            "let c = load().unwrap();",
            "Avoid `.unwrap()` in library code",
            None,
            "fn f() { g(1).unwrap(); }",
            "fn f() { g(1).unwrap_or(2); }",
        ),
        ("a.js", "var n = 1", "Use `const` instead of `var`", None, "var a = 2", "const variable = 'var'"),
        (
            "a.go",
            "b, err := ioutil.ReadAll(r)",
            "`ioutil.ReadAll` is deprecated",
            None,
            "func f() { ioutil.ReadAll(x) }",
            "func f() { io.ReadAll(x) }",
        ),
        (
            "a.md",
            "Start Neovim.",
            "We write `Nvim`, not `Neovim`",
            None,
            "Neovim starts",
            'Set it to "Neovim".\nSee https://x.example/Neovim',
        ),
        (
            "a.vim",
            "call system('ls')",
            "Use `jobstart()` instead of `system()`",
            None,
            "let x = system('pwd')",
            "call systemlist('x')",
        ),
    ],
)
def test_a_draft_finds_the_mistake_in_other_code(path, before, words, after, flagged, spared):
    detector = draft([objection(before, words, after, path)]).detector
    assert scan(detector, path, flagged)
    assert not scan(detector, path, spared)


@pytest.mark.parametrize(
    "local",
    [
        objection("retries = 1", after="retries = 0"),
        objection("x = total", "Use `count` instead of `total`"),
        objection("def load_all():", "Use `load()` instead of `load_all()`", added="def load_all():"),
        objection("x = read_all(f)", "Use `text` instead of `read_all()`", added="text = f.read()"),
        objection("x = os.path.join(a, b)", after="x = path.join(a, b)"),
        objection("x = parse(a)", "Use `fast()` instead of `slow()`"),
        objection("x = slow(a)", "Use `fast()` instead of `slow()`", after="x = fast(slow(a))"),
    ],
)
def test_a_local_remark_drafts_nothing(local):
    assert draft([local]) is None


def test_an_unexplained_word_swap_counts_only_when_it_recurs():
    first = objection("Open Neovim.", after="Open Nvim.", path="a.md")
    second = objection("Neovim is fast", after="Nvim is fast", path="b.md", pr=2)
    assert pattern_of(first) is None
    assert draft([first, second]).detector.language == "markdown"
    in_code = objection("-- Neovim starts", after="-- Nvim starts", path="c.lua", pr=3)
    everywhere = draft([first, second, in_code])
    assert (everywhere.detector.language, everywhere.pulls) == (None, (1, 2, 3))


def test_a_lower_case_word_in_prose_is_never_a_pattern():
    remarks = [objection("Open neovim.", after="Open Nvim.", path="a.md", pr=pr) for pr in (1, 2, 3)]
    assert draft(remarks) is None


def test_a_header_is_read_in_its_lessons_language():
    header = Objection(path="a.h", before="int n = atoi(text);", words="Never use `atoi()`", language="cpp")
    assert scan(draft([header]).detector, "b.cpp", "int f() { return atoi(s); }")


def test_a_guess_that_explains_one_of_several_pull_requests_is_dropped():
    swap = objection("x = fetch(a)", after="x = load(a)")
    assert pattern_of(swap) == "fetch($$$)"
    assert pattern_of(swap, objection("y = 1", "Same here", pr=2)) is None


_pieces = st.sampled_from(
    ["use ", "`", "old", "(", ")", " instead of ", "new", ".", "$A", "'", "\n", "=", "§1", ","]
)
_text = st.lists(_pieces, max_size=14).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(_text, _text, st.none() | _text, st.sampled_from(["a.py", "a.c", "a.txt", "a"]))
def test_any_draft_matches_its_before_and_not_its_after(before, words, after, path):
    said = f"{words} Avoid `{before}`"
    if drafted := draft([objection(before, said, after, path)]):
        assert scan(drafted.detector, path, before)
        assert not scan(drafted.detector, path, after or "")
