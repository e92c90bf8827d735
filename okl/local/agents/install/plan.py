"""Work out every change to the project's files before making any, so that none is left half wired."""

import difflib
import json
import os
import shutil
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import tomlkit
from msgspec import Struct
from tomlkit.exceptions import TOMLKitError

from okl.base import jsonc
from okl.base.errors import Invalid
from okl.local.agents.hosts import HOSTS, Host
from okl.local.agents.install import entries
from okl.local.agents.install.entries import Settings

_LARGEST_FILE = 2_000_000


class SettingsFile(Struct):
    """One file's text, before and after. Empty text stands for no file."""

    name: str
    path: Path
    encoding: str
    before: str
    after: str

    def diff(self) -> str:
        lines = difflib.unified_diff(
            self.before.splitlines(), self.after.splitlines(), self.name, self.name, lineterm=""
        )
        return "\n".join(lines)


class Plan:
    def __init__(self, root: Path, trusts_links: bool = False) -> None:
        """Whoever can commit can make a link, but those in the user's home are the user's own."""
        self._trusts_links = trusts_links
        self.root = root.resolve()
        self._files: dict[Path, SettingsFile] = {}

    @property
    def changes(self) -> list[SettingsFile]:
        return [file for file in self._files.values() if file.after != file.before]

    def wire(self, hosts: Iterable[Host]) -> None:
        for host in hosts:
            lines = entries.lines_for(host, self.hook_commands(host))
            self.edit(host.hooks_file, partial(entries.add_hooks, host=host, lines=lines))
            self.edit(host.mcp_file, partial(entries.add_server, host=host))

    def unwire(self, hosts: list[Host]) -> None:
        for host in hosts:
            self.edit(host.hooks_file, partial(entries.remove_hooks, host=host))
            sharers = [other for other in HOSTS.values() if other.mcp_file == host.mcp_file]
            if not any(other not in hosts and self.hook_commands(other) for other in sharers):
                self.edit(host.mcp_file, partial(entries.remove_server, host=host))

    def hook_commands(self, host: Host) -> dict[str, str]:
        """The okl command of each of the host's events that has one."""
        found: dict[str, str] = {}

        def collect(settings: Settings) -> None:
            found.update(
                {hook.name: line for hook in host.hooks for line in entries.commands(settings, hook)}
            )

        self.edit(host.hooks_file, collect)
        return found

    def has_server(self, host: Host) -> bool:
        found: list[bool] = []
        self.edit(host.mcp_file, lambda settings: found.append(entries.has_server(settings, host)))
        return found[0]

    def edit(self, name: str, change: Callable[[Settings], None]) -> None:
        try:
            file = self._read(name)
            file.after = (_edited_toml if name.endswith(".toml") else _edited_json)(file.after, change)
        except (ValueError, TOMLKitError, RecursionError, OSError) as error:
            raise Invalid(f"{name} cannot be used, so no file was changed: {error}") from error

    def apply(self) -> None:
        for file in self.changes:
            try:
                self._save(file)
            except OSError as error:
                raise Invalid(f"{file.name} cannot be written: {error.strerror}") from error

    def _read(self, name: str) -> SettingsFile:
        path = (self.root / name).resolve()
        if path not in self._files:
            if not (self._trusts_links or path.is_relative_to(self.root)):
                raise ValueError(f"it is a link to {path}, outside the project")
            if path.exists() and path.stat().st_size > _LARGEST_FILE:
                raise ValueError(f"it is larger than {_LARGEST_FILE:,} bytes")
            data = path.read_bytes() if path.exists() else b""
            encoding = json.detect_encoding(data)
            text = data.decode(encoding, "surrogateescape")
            self._files[path] = SettingsFile(name, path, encoding, text, text)
        return self._files[path]

    def _save(self, file: SettingsFile) -> None:
        if not file.after and not (self.root / file.name).is_symlink():
            file.path.unlink()
            with suppress(OSError):  # stops at the first folder that holds something else
                os.removedirs(file.path.parent)
            return
        file.path.parent.mkdir(parents=True, exist_ok=True)
        draft = file.path.with_name(f"{file.path.name}.okl-{os.getpid()}")
        draft.write_bytes(file.after.encode(file.encoding, "surrogateescape"))
        if file.path.exists():
            shutil.copymode(file.path, draft)
        draft.replace(file.path)


def _edited_json(text: str, change: Callable[[Settings], None]) -> str:
    settings = jsonc.loads(text)
    if not isinstance(settings, dict):
        raise ValueError("it should hold one JSON object")
    change(settings)
    if settings == jsonc.loads(text):
        return text
    text = jsonc.rewritten(text, settings)
    return "" if text.strip() == "{}" else text


def _edited_toml(text: str, change: Callable[[Settings], None]) -> str:
    document, wanted = tomlkit.parse(text), tomllib.loads(text)
    change(wanted)
    if wanted == tomllib.loads(text):
        return text
    alone: Settings = {}
    change(alone)
    change(document)
    # tomlkit can put a new table among dotted keys, where it captures the keys below. The end is safe there.
    for edited in (tomlkit.dumps(document), f"{text}\n{tomlkit.dumps(alone)}"):
        if tomllib.loads(edited) == wanted:
            lines = edited.replace("\r\n", "\n").rstrip("\n")
            return f"{lines}\n".replace("\n", "\r\n" if "\r\n" in text else "\n") if lines else ""
    raise ValueError("its layout does not allow the change without altering other settings")
