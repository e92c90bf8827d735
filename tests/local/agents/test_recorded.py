"""The real agents' payloads, played against the real hook."""

import json

import pytest

from okl.local.agents.own_words import SENT_BACK
from tests.support.checkout import MISTAKE
from tests.support.recorded import AGENTS, CORRECTION, hook_calls


@pytest.mark.parametrize("agent", AGENTS)
def test_a_real_conversation_is_briefed_refused_and_sent_back(wired, agent):
    for_the_task = wired.record("Stream the invoice export as CSV rows")
    wired.record("Run make deps on ModuleNotFoundError: No module named frobnicator", paths=["deps/"])
    wired.okl("init", "--agent", agent)
    wired.commit({"src/report.py": "from datetime import datetime\n\n\ndef stamp():\n    return None\n"})
    first, later = "", None
    for call in hook_calls(agent, wired.path):
        if later is None and call["event"].get("prompt") == CORRECTION:
            later = ""
        elif later is not None and "echo 'due" in json.dumps(call["event"]):
            wired.write("src/due.py", MISTAKE)
        done = wired.okl(*call["arguments"].split(), stdin=json.dumps(call["event"]))
        assert (done.returncode, done.stderr) == (0, "")
        if later is None:
            first += done.stdout
        else:
            later += done.stdout
    assert for_the_task in first and "make deps" in first and SENT_BACK not in first
    assert first.count("repeats a known mistake") == 1
    assert later.count(SENT_BACK) == 1
