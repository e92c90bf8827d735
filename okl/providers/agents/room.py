"""The throwaway place in which an agent answers one question: an empty folder, and a home with only a login."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, NoReturn

from okl.base import jsonc
from okl.base.home import write_private
from okl.engine.reader.questions import Question
from okl.providers import process
from okl.providers.answers import bare_answer, cause
from okl.providers.exchange import ModelAway, Refused, Reply, TooSlow

# No agent has an exit status for this, so these are the words of the services behind them.
_TOO_LONG = re.compile(
    r"(prompt|input|request) (is )?too (long|large)|context.(window|length)|output token maximum"
    r"|token count.{0,40}exceeds|max_prompt_tokens|exceeds the maximum length",
    re.IGNORECASE,
)


class Agent(NamedTuple):
    program: str
    name: str
    vendor: str
    ask: Callable[["Room", Question], Reply]
    unset: tuple[str, ...] = ()  # prefixes of variables that would attach an editor, tools or files


class Room:
    def __init__(self, agent: Agent, root: Path, model: str, timeout: float) -> None:
        self.agent, self.model, self.timeout = agent, model, timeout
        self.deadline = time.monotonic() + timeout
        self.home, self.folder = root / "home", root / "empty"
        self.home.mkdir()
        self.folder.mkdir()
        self.environment = process.environment_without("GIT_", *agent.unset) | {
            "PWD": str(self.folder),
            "GIT_CEILING_DIRECTORIES": str(root),  # the temporary folder may itself be in a checkout
            "NO_COLOR": "1",
            "NO_BROWSER": "true",
        }

    def write(self, name: str, text: str) -> str:
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
        return str(path)

    @contextmanager
    def lent(self, source: Path, names: Sequence[str], under: str = "") -> Iterator[None]:
        """Link the user's login files into the home. A renewed token must reach them, as the old one may be void."""
        links = {
            self.home / under / name: (source / name).resolve() for name in names if (source / name).is_file()
        }
        for link, original in links.items():
            link.symlink_to(original)
        try:
            yield
        finally:
            for link, original in links.items():
                if link.is_file() and not link.is_symlink():
                    write_private(str(original), link.read_bytes())

    def run(self, arguments: Sequence[str], prompt: str = "") -> process.Finished:
        program = which(self.agent.program)
        if program is None:
            raise ModelAway(
                f"{self.agent.name} is not installed: there is no `{self.agent.program}` on PATH."
            )
        command = [str(Path(program).absolute()), *arguments]
        try:
            return process.run(
                command, prompt, self.environment, self.deadline - time.monotonic(), self.folder
            )
        except subprocess.TimeoutExpired:
            raise TooSlow(f"{self.agent.name} did not answer in {self.timeout:g} seconds.") from None

    def model_option(self) -> list[str]:
        return [f"--model={self.model}"] if self.model else []

    def fail(self, said: str) -> NoReturn:
        if _TOO_LONG.search(said):
            raise Refused(f"{self.agent.name} refused the question: {cause(said)}")
        raise ModelAway(f"{self.agent.name} did not answer: {cause(said)}")


def ask_agent(agent: Agent, question: Question, model: str, timeout: float) -> Reply:
    try:
        with TemporaryDirectory(prefix="okl-reader-", ignore_cleanup_errors=True) as root:
            reply = agent.ask(Room(agent, Path(root).resolve(), model, timeout), question)
    except (OSError, ValueError) as error:  # such as settings or output that cannot be parsed
        raise ModelAway(f"{agent.name} could not be used: {cause(str(error))}") from None
    except (AttributeError, LookupError, TypeError) as error:  # their JSON is not a documented interface
        message = (
            f"{agent.name}'s settings or output have a form that okl does not know: {cause(repr(error))}"
        )
        raise ModelAway(message, may_have_cost=True) from error
    return Reply(bare_answer(reply.text, question.schema), reply.tokens or None)


def inert(text: str, marks: str = "@") -> str:
    """A prompt that calls up nothing: agents paste in the file after an `@`, and obey a leading `/` or `!`.

    The marks become JSON escapes, so the data means what it did.
    """
    for mark in marks:
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return f"Answer in JSON.\n\n{text}"


def with_schema(question: Question) -> str:
    """The instructions, for an agent that has no option for a schema."""
    form = "Reply with one JSON object that fits this JSON Schema, and nothing else:"
    return f"{question.instructions}\n\n{form}\n{json.dumps(question.schema)}"


def users_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def users_settings(
    path: Path, keys: Sequence[str], parse: Callable[[str], Any] = jsonc.loads
) -> dict[str, Any]:
    """Only these keys of a settings file, which by default is JSON with comments."""
    if not path.is_file():
        return {}
    try:
        settings = dict(parse(path.read_text(encoding="utf-8-sig")))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is not valid: {error}") from None
    return {key: settings[key] for key in keys if key in settings}
