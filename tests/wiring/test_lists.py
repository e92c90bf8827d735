"""The explicit lists miss nothing."""

import re
from pathlib import Path

import pytest

import okl
from okl.cli.main import COMMANDS
from okl.wiring import features
from okl.wiring.listeners import OWN_EVENTS

ROOT = Path(okl.__file__).parent
SOURCES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path.read_text()
    for path in ROOT.rglob("*.py")
}


@pytest.mark.parametrize(
    ("listed", "mark"),
    [
        (features.TABLES, r"^    __tablename__"),
        (features.JOBS, r"^@(job|batch_job|every|repo_job)\("),
        (features.COMMENT_COMMANDS, r"^@command\("),
    ],
)
def test_every_module_that_declares_something_is_listed(listed, mark):
    assert set(listed) == {name for name, text in SOURCES.items() if re.search(mark, text, re.MULTILINE)}


def test_every_event_that_is_sent_has_listeners():
    sent = {name for text in SOURCES.values() for name in re.findall(r"\bemit\(\s*db,\s*([A-Z]\w+)", text)}
    assert sent == {event.__name__ for event in OWN_EVENTS}


def test_every_command_is_listed():
    assert set(COMMANDS) == {path.stem.rstrip("_") for path in ROOT.glob("cli/commands/[a-z]*.py")}
