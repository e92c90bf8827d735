from itertools import combinations

import pytest

from okl.engine.ci.fingerprint import fingerprint_of, resembles
from tests.engine.ci.logs import UNFORMATTED, actions_log, explained, pytest_output

TOTAL = ("test_total", "AssertionError: totals differ")
TAX = ("test_tax", "KeyError: 'region'")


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
