import os
import select
import signal
import subprocess
import sys

import pytest

from okl.engine.reader.questions import Question
from okl.providers.exchange import ModelAway, TooSlow
from okl.providers.sending import send
from okl.providers.settings import ModelSettings

QUESTION = Question("Judge it.", '{"comment": "café"}', {"type": "object"})
ASK_IN_A_THREAD = """
from concurrent.futures import ThreadPoolExecutor
from okl.engine.reader.questions import Question
from okl.providers.sending import send
from okl.providers.settings import ModelSettings
with ThreadPoolExecutor() as pool:
    pool.submit(send, ModelSettings(provider="command", command="reader"), Question("", "{}", {})).result()
"""


class Helper:
    """A program that the reader starts and leaves running. It holds a pipe open for as long as it lives."""

    def __init__(self, path):
        os.mkfifo(path)
        self.pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self.start = f"subprocess.Popen(['/bin/sleep', '100'], stdout=(pipe := open({str(path)!r}, 'w')))\n"
        self.start += "print('up', end='', file=pipe); pipe.close()\n"

    def next_word(self):
        assert select.select([self.pipe], [], [], 60)[0]
        return os.read(self.pipe, 10) or b"gone"


@pytest.fixture
def helper(tmp_path):
    helper = Helper(tmp_path / "pipe")
    yield helper
    os.close(helper.pipe)


def ask(command="reader", **settings):
    return send(ModelSettings(provider="command", command=command, **settings), QUESTION)


def test_a_command_gets_the_question_as_json_and_none_of_okls_settings(programs, monkeypatch):
    monkeypatch.setenv("OKL_TOKEN", "secret")
    programs.add("reader", "print(json.dumps(json.loads(seen['prompt'])['data']), end='')")
    assert ask("reader 'one argument'").text == '{"comment": "caf\\u00e9"}'
    [call] = programs.calls("reader")
    assert call["arguments"] == ["one argument"] and "OKL_TOKEN" not in call["environment"]


@pytest.mark.parametrize(
    ("command", "named"),
    [("reader", "status 1: No credit"), ("absent", "No such file"), ("'open", "quotation"), ("", "empty")],
)
def test_a_commands_failure_is_named(programs, command, named):
    programs.add("reader", "sys.exit('No credit')")
    with pytest.raises(ModelAway, match=named):
        ask(command)


def test_what_a_reader_leaves_running_is_ended(programs, helper):
    programs.add("reader", helper.start + "print('{}')")
    assert ask().text == "{}\n"
    assert [helper.next_word(), helper.next_word()] == [b"up", b"gone"]


@pytest.mark.parametrize("provider", ["command", "claude"])
def test_a_timeout_ends_all_that_the_reader_started(programs, helper, provider, monkeypatch):
    wait = subprocess.Popen.wait

    def wait_once_it_is_up(child, timeout=None):
        assert timeout is None or helper.next_word() == b"up"
        return wait(child, timeout)

    monkeypatch.setattr(subprocess.Popen, "wait", wait_once_it_is_up)
    programs.add("claude", helper.start + "time.sleep(100)")
    with pytest.raises(TooSlow, match=r"0\.1 seconds") as raised:
        send(ModelSettings(provider=provider, command="claude", timeout=0.1), QUESTION)
    assert raised.value.may_have_cost and helper.next_word() == b"gone"


@pytest.mark.parametrize(
    ("signal_to", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)], ids=["Ctrl-C", "killed"]
)
def test_a_reader_asked_from_any_thread_ends_with_okl(programs, helper, signal_to, number):
    programs.add("reader", helper.start + "time.sleep(100)")
    with subprocess.Popen(
        [sys.executable, "-c", ASK_IN_A_THREAD],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job inherits it ignored
    ) as okl:
        assert helper.next_word() == b"up"
        signal_to(okl.pid, number)
        assert helper.next_word() == b"gone"
