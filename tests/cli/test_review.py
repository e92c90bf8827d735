"""`okl review`, in a real checkout with a scripted reader."""

import json

import pytest

from tests.support import reviewer

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def asked(wired, tmp_path, monkeypatch):
    monkeypatch.setenv("OKL_LLM_COMMAND", reviewer.command(log := tmp_path / "asked.jsonl"))
    wired.write("new.py", f'log_in("{SECRET}")\nvalue = eval(text)\n')
    return log


def test_it_sends_nothing_until_a_reader_is_named_and_then_advises_in_each_format(wired, asked):
    unnamed = wired.okl("review")
    assert unnamed.returncode == 2 and "could not review" in unnamed.stdout and asked.read_text() == ""
    text = wired.okl("review", "--with", "command")
    assert text.returncode == 0 and f"new.py:2: warn: {wired.lesson}" in text.stdout
    assert "log_in" in asked.read_text() and SECRET not in asked.read_text()
    [run] = json.loads(wired.okl("review", "--with", "command", "--format", "sarif").stdout)["runs"]
    assert [each["level"] for each in run["results"]] == ["warning"]
    assert (
        "::warning file=new.py,line=2"
        in wired.okl("review", "--with", "command", "--format", "github").stdout
    )


def test_an_answer_that_is_no_review_does_not_look_like_a_clean_change(wired, asked, monkeypatch):
    monkeypatch.setenv("OKL_LLM_COMMAND", "echo {}")
    done = wired.okl("review", "--with", "command", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["verdict"], report["unchecked"][0]["path"]) == (2, "warn", "new.py")


def test_a_push_is_reviewed_once_that_is_switched_on_and_is_never_stopped(wired, asked, monkeypatch):
    def push(name):
        wired.commit({name: "eval(text)\n"})
        done = wired.run("git", "push", "origin", "main")
        assert done.returncode == 0
        return done.stdout + done.stderr

    assert "okl review" not in push("a.py") and asked.read_text() == ""
    assert wired.okl("review", "--hook", "on", "--with", "command").returncode == 0
    assert "b.py:1: warn" in push("b.py")
    monkeypatch.setenv("OKL_LLM_COMMAND", "false")
    assert "could not review" in push("c.py")
    wired.okl("review", "--hook", "off")
    assert "okl review" not in push("d.py")
