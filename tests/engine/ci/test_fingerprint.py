import io
from itertools import combinations

import pytest

from okl.engine.ci.explain import explain
from okl.engine.ci.fingerprint import causes_in, from_causes, resembles
from tests.engine.ci.logs import UNFORMATTED, actions_log, explained, pytest_output

TOTAL = ("test_total", "AssertionError: totals differ")
TAX = ("test_tax", "KeyError: 'region'")


def fingerprint_of(output):
    return from_causes(causes_in(output))


def test_times_folders_line_numbers_and_order_do_not_matter():
    first = actions_log("pytest", pytest_output(TOTAL, TAX))
    second = pytest_output(TAX, TOTAL, folder="/tmp/build-x1", line=99, seconds="7.01")
    assert (
        explained(first).fingerprint == explained(actions_log("pytest", second, "23:59:59")).fingerprint != ""
    )


@pytest.mark.parametrize(
    ("in_ci", "at_home"),
    [
        (pytest_output(TOTAL), pytest_output(TOTAL).replace("- AssertionError: totals differ", "- Asser...")),
        (pytest_output(TOTAL), f"tests/test_cart.py::test_total FAILED [ 50%]\n{pytest_output(TOTAL)}"),
        (
            UNFORMATTED.format("shop/cart.py"),
            UNFORMATTED.format("a/tax.py") + "\nmake: *** [Makefile:3: x] Error 1",
        ),
        (
            "/home/runner/work/a/a/x.py:3:1: F401 `os` imported but unused",
            "y.py:9:8: F401 `os` imported but unused",
        ),
        (
            "OSError: cannot lock /tmp/pytest-3/a8x/db",
            "OSError: cannot lock /var/folders/zz/T/tmpq1w2e3r4/db",
        ),
        (
            "panic: nil map at 0xc000123 after 1.5s (pid 4411)",
            "panic: nil map at 0xc999fff after 20ms (pid 7)",
        ),
        (
            "=== RUN   TestTax\n    tax_test.go:9: rate is wrong for Ohio\n--- FAIL: TestTax (0.01s)\nFAIL",
            "--- FAIL: TestTax (0.20s)\n    tax_test.go:11: rate is wrong for Ohio\nFAIL",
        ),
        (
            "[warn] a.ts\n[warn] Code style issues found in the above file. Run Prettier to fix.",
            "[warn] b.ts\n[warn] c.ts\n[warn] Code style issues found in 2 files. Run Prettier to fix.",
        ),
        ("##[error]FAIL src/a.test.ts\nTypeError: no total", "FAIL src/a.test.ts\nTypeError: no total"),
        (
            pytest_output(("test_a[x y]", "KeyError: 1")),
            pytest_output(("test_a[x y]", "KeyError: 1")) + "\nE\nE   more",
        ),
    ],
)
def test_a_local_run_has_the_fingerprint_of_the_job(in_ci, at_home):
    assert explained(actions_log("make check", in_ci)).fingerprint == fingerprint_of(at_home) != ""


def test_different_causes_stay_apart():
    outputs = [
        pytest_output(TOTAL),
        pytest_output(TAX),
        pytest_output(("test_total", "KeyError: 'region'")),
        "ModuleNotFoundError: No module named 'yaml'",
        "ModuleNotFoundError: No module named 'toml'",
        "curl: (22) The requested URL returned error: 403",
        "curl: (22) The requested URL returned error: 502",
        "a.ts(3,1): error TS2739: Type is wrong",
        "a.ts(3,1): error TS2740: Type is wrong",
        "bash: ./build.sh: No such file or directory",
        "bash: ./lint.sh: No such file or directory",
        "mypy.....Failed\n- hook id: mypy\ncart.py:3: error: Missing return statement",
        "mypy.....Failed\n- hook id: mypy\ncart.py:3: error: Name 'x' is not defined",
        UNFORMATTED.format("cart.py"),
    ]
    prints = {output: explained(actions_log("make", output)).fingerprint for output in outputs}
    assert [(a, b) for a, b in combinations(outputs, 2) if resembles(prints[a], prints[b])] == []


def test_one_more_failed_test_is_still_the_known_failure():
    assert resembles(fingerprint_of(pytest_output(TOTAL)), fingerprint_of(pytest_output(TOTAL, TAX)))


def test_an_exit_code_alone_names_no_failure():
    assert explained(actions_log("exit 1", "")).fingerprint == ""
    assert not resembles("", "")


BANNERS = [
    "error[E0308]: mismatched types\n --> src/a.rs:4:9\n  |\n4 |     total\n  |     ^^^^^ expected `{}`, found `()`",
    "error: failed to parse manifest at `/w/Cargo.toml`\n\nCaused by:\n  feature `{}` is required",
    "* What went wrong:\nExecution failed for task ':lib:jar'.\n> Could not resolve all files.\n"
    "   > Could not find org.acme:{}:3.\n\n* Try:\n> Run with --info option to get more log output.",
    "Cart.java:7: error: cannot find symbol\n    sum();\n    ^\n  symbol:   class {}\n  location: class Cart",
    "[error] Cart.scala:3:9: type mismatch;\n[error]  found   : {}\n[error]  required: Int",
    "".join(
        f"FAIL ./{name}.test.js\n  ● Test suite failed to run\n\n    Cannot find module '{{0}}' from 'a.js'\n"
        for name in "abcd"
    ),
    '│ Error: Unsupported argument\n│ \n│   on main.tf line 4, in resource "a" "b":\n│    4:   {} = 1',
    "ld: library not found for -l{}\nclang: error: linker command failed with exit code 1 (use -v to see it)",
    'Traceback (most recent call last):\n  File "a.py", line 2, in <module>\n    assert {}\nAssertionError',
    "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+raise KeyError: b\nPlease sort the {} first",
]


@pytest.mark.parametrize("output", BANNERS)
def test_a_shared_banner_does_not_make_two_failures_one(output):
    one, other = (explained(actions_log("make", output.format(name))) for name in ("ledger", "basket"))
    assert not resembles(one.fingerprint, other.fingerprint)
    assert one.fingerprint == fingerprint_of(output.format("ledger").replace("4", "9"))
    assert "ledger" in one.causes[-1] or "ledger" in one.causes[0]


def test_a_diff_with_no_message_is_known_by_its_files():
    diff = "diff --git a/go.sum b/go.sum\n--- a/go.sum\n+++ b/go.sum\n@@ -1 +1 @@\n-old\n+error: new"
    assert explained(actions_log("git diff --exit-code", diff)).causes == ["diff --git a/go.sum b/go.sum"]


def test_an_error_that_speaks_for_itself_is_the_whole_cause():
    headline = "error[E0425]: cannot find value `tax` in this scope"
    assert explained(f"{headline}\n  |\n3 | tax\n  | ^^^ not found in `cart`").causes == [headline]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_logs_encoding_does_not_matter(encoding):
    log = "fine\r\n" * 5000 + "error: die Größe 上 fehlt\r\n"
    assert explain(io.BytesIO(f"\ufeff{log}".encode(encoding))) == explained(log)


@pytest.mark.parametrize("end", ["", "##[endgroup]\n", "##[group]Run tidy\nshell: sh\n##[endgroup]\n"])
def test_a_group_does_not_swallow_its_error(end):
    log = explained(f"##[group]Run the build\nbuilding\n##[error]no rule for cart.o\n{end}")
    assert log.causes == ["no rule for cart.o"]
    assert 3 in [entry.line for entry in log.excerpt]


def test_a_secret_that_one_line_names_is_redacted_in_the_others():
    log = explained("error: SMTP_PASS=Hx4rivet9Qw was refused\nAssertionError: 'Hx4rivet9Qw' != ''")
    assert "rivet" not in repr(log)
