"""Run okl, and ask a judge: the command in JUDGE, which gets a question as OKL_LLM_COMMAND does."""

import os
import subprocess
import sys
from pathlib import Path

import msgspec

from okl.engine.reader.questions import answer_in, question_of
from okl.providers.sending import send
from okl.providers.settings import ModelSettings

READER = {name: value for name, value in os.environ.items() if name.startswith("OKL_LLM_")}


class Judgement(msgspec.Struct):
    yes: list[int]
    no: list[int]


def okl(*arguments: object, cwd: Path, exits: tuple[int, ...] = (0,)) -> str:
    command = [str(Path(sys.executable).with_name("okl")), *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=os.environ | READER, capture_output=True, text=True)
    if done.returncode not in exits:
        raise SystemExit(done.stdout + done.stderr)
    return done.stdout


def judged_yes(question: str, items: list[dict[str, object]], **shared: object) -> set[int]:
    """Positions in `items`."""
    if not items:
        return set()
    instructions = f"For each of `items`: {question} Put its `id` in `yes` or in `no`."
    data = shared | {"items": [{"id": at, **item} for at, item in enumerate(items)]}
    judge = ModelSettings(provider="command", command=os.environ["JUDGE"])
    answer = answer_in(send(judge, question_of(instructions, data, Judgement)).text, Judgement)
    return set(answer.yes) & set(range(len(items)))
