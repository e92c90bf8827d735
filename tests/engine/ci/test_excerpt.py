import io
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okl.engine.ci.explain import explain
from okl.engine.ci.scan import abridged
from tests.engine.ci.logs import actions_log, chatter, explained, pytest_output, shown

ERROR = "src/cart.c:12:5: error: unknown type name 'money'"


def test_the_cause_is_found_far_above_the_end_of_the_failed_step():
    text = shown(actions_log("make", f"{chatter(300)}\n{ERROR}\n{chatter(3000)}"))
    assert ERROR in text
    assert "Run make" in text
    assert "exit code 1" in text
    assert "not a git repository" not in text  # printed by a step that passed
    assert "--unset-all" not in text


def test_many_failed_tests_do_not_crowd_out_the_error():
    failures = [(f"test_{a}{b}", "KeyError: 'currency'") for a in "abcdefghij" for b in "klmnopqrst"]
    text = shown(actions_log("pytest", pytest_output(*failures)))
    assert "E       KeyError: 'currency'" in text
    assert "100 failed" in text


def test_a_travis_command_that_failed_is_preferred_to_later_ones():
    log = (
        f"travis_time:start:1\r\x1b[0K$ ./links\r\n{chatter(80)}\nthree links are dead\r\n"
        f'\x1b[31;1mThe command "./links" exited with 1.\x1b[0m\r\n$ ./other\r\n{chatter(200)}\n'
    )
    assert "three links are dead" in shown(log)
    assert explained(log).command == "./links"


def test_byte_order_marks_and_lines_without_a_time():
    log = actions_log("make", "one\ntwo").replace("one\n", f"one\n{ERROR}\n\ufeff")
    found = {entry.text: entry.line for entry in explained(log).excerpt}
    assert (found["one"], found[ERROR], found["two"]) == (11, 12, 13)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_log_saved_on_windows_reads_the_same(encoding):
    log = f"building\n{ERROR}\n"
    assert explained(log.replace("\n", "\r\n").encode(encoding)).fingerprint == explained(log).fingerprint


@pytest.mark.parametrize("lines", [3, 20_000])
def test_a_log_with_only_carriage_returns_keeps_its_failure(lines):
    log = f"{chatter(lines)}\n{ERROR}\n{chatter(lines)}\n"
    found, clean = explained(log.replace("\n", "\r")), explained(log)
    assert found.fingerprint == clean.fingerprint
    assert [(entry.line, entry.text) for entry in found.excerpt] == [(1, each.text) for each in clean.excerpt]


def test_secrets_are_redacted_even_where_a_line_is_cut():
    token = "ghp_" + "a1B2" * 9
    key = [
        "-----BEGIN RSA PRIVATE KEY-----",
        "MIIEow" + "Ab3d" * 14,
        "c2hvcnQ=",
        "-----END RSA PRIVATE KEY-----",
    ]
    found = explained(
        actions_log(f"deploy {token}", "\n".join([f"error: {'x' * 280} {token} {'y' * 300}", *key]))
    )
    for secret in ("ghp_", "a1B2", "Ab3d", "c2hvcnQ"):
        assert secret not in repr(found)


@pytest.mark.parametrize(
    "filler",
    [b"compiling the next unit of this rather large project\n", b"x", bytes(range(256))],
    ids=["lines", "one", "binary"],
)
def test_memory_is_flat_and_lines_are_counted(tmp_path, filler):
    half = filler * (12_000_000 // len(filler))
    path = tmp_path / "job.log"
    path.write_bytes(half + f"\n{ERROR}\n".encode() + half)
    tracemalloc.start()
    with path.open("rb") as log:
        excerpt = explain(log).excerpt
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [entry.line for entry in excerpt if entry.text == ERROR] == [half.count(b"\n") + 2]
    assert peak < 20_000_000


def test_an_abridged_log_explains_the_same():
    log = actions_log("make", f"{chatter(20_000)}\n{ERROR}\n{chatter(20_000)}").encode()
    short = abridged(io.BytesIO(log))
    assert len(short) < len(log) / 2
    assert explained(short) == explained(log)


PIECES = [
    b"\n",
    b"\r",
    b"##[group]Run a\n",
    b"##[endgroup]\n",
    b"##[error]b",
    b"$ c",
    b"--- FAIL: d",
    b"\x1b[31m",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=20), max_size=150).map(b"".join))
def test_any_bytes_give_at_most_forty_printable_lines_in_order(log):
    excerpt = explained(log).excerpt
    numbers = [entry.line for entry in excerpt]
    assert len(numbers) <= 40
    assert numbers == sorted(numbers)
    assert len(set(numbers)) in (1, len(numbers))
    assert all(1 <= number <= log.count(b"\n") + 1 for number in numbers)
    assert not any(control in entry.text for entry in excerpt for control in "\x1b\r\n\0")


def test_a_log_that_was_not_read_whole_says_so():
    assert explained("fine\n" * 400_000 + "error: no").abridged
    assert not explained("fine\n" * 40_000 + "error: no").abridged
