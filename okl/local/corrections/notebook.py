"""What has been read of a repository's conversations, and what was found but not yet put to the person."""

from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from okl.base.errors import Invalid
from okl.base.home import home, write_private
from okl.engine.corrections.prompts import Prompt, as_shown
from okl.engine.corrections.question import Correction
from okl.local.corrections.transcripts import prompts_in, transcripts_near


class Notebook(Struct):
    reader: str | None = None  # to which the person has agreed to send conversations
    read: set[str] = set()  # the keys of prompts
    finished: dict[str, int] = {}  # each checkout's transcripts that held nothing unread, with their sizes
    waiting: list[Correction] = []

    def unread(self, root: str) -> list[Prompt]:
        prompts: dict[str, Prompt] = {}
        for transcript in transcripts_near(root):
            name, size = ascii(f"{root} {transcript.path}"), transcript.path.stat().st_size
            if self.finished.get(name) == size:
                continue
            try:
                new = {each.key: each for each in prompts_in(transcript, root) if each.key not in self.read}
            except OSError as error:
                raise Invalid(f"{transcript.path} cannot be read: {error.strerror}.") from None
            if not new:
                self.finished[name] = size
            prompts |= new
        return [shown for shown in map(as_shown, prompts.values()) if shown.text]


def open_notebook(repo: str) -> Notebook:
    try:
        return msgspec.json.decode(_path(repo).read_bytes(), type=Notebook)
    except FileNotFoundError:
        return Notebook()
    except (OSError, msgspec.DecodeError) as error:
        raise Invalid(
            f"{_path(repo)} cannot be read ({error}). Delete it to read everything again."
        ) from None


def save_notebook(repo: str, notebook: Notebook) -> None:
    write_private(str(_path(repo)), msgspec.json.encode(notebook))


def _path(repo: str) -> Path:
    return Path(home(), "corrections", f"{quote(repo.lower(), safe='')}.json")
