"""The three places where a checkout keeps files: a commit, the index and the working tree."""

import json
import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from okl.local import git


class Commit(NamedTuple):
    root: Path
    revision: str

    def time(self) -> float:
        return float(
            git.run("log", "-1", "--no-show-signature", "--format=%ct", self.revision, "--", cwd=self.root)
        )

    def text(self, path: str) -> str | None:
        return _text(self.content(path))

    def content(self, path: str) -> bytes | None:
        return _blob(f"{self.revision}:{path}", self.root)

    def existing(self, paths: Collection[str]) -> set[str]:
        """Those that are a file or a folder here."""
        names = [path for path in paths if "\n" not in path and not path.startswith(("./", "../"))]
        asked = os.fsencode("".join(f"{self.revision}:{path}\n" for path in names))
        kinds = git.run_bytes(
            "cat-file", "--batch-check=%(objecttype)", cwd=self.root, stdin=asked
        ).splitlines()
        return {path for path, kind in zip(names, kinds, strict=False) if kind in (b"tree", b"blob")}

    def blobs(self) -> dict[str, str]:
        """Each file's object id, by path."""
        entries = git.listed_paths("ls-tree", "-r", "-z", self.revision, cwd=self.root)
        return _by_path(entries, field=2)


class StagingArea(NamedTuple):
    root: Path

    def text(self, path: str) -> str | None:
        return _text(self.content(path))

    def content(self, path: str) -> bytes | None:
        return _blob(f":0:{path}", self.root)

    def existing(self, paths: Collection[str]) -> set[str]:
        files = "\0".join(["", *self.blobs(), ""])
        return {path for path in paths if f"\0{path}/" in files or f"\0{path}\0" in files}

    def blobs(self) -> dict[str, str]:
        return _by_path(git.listed_paths("ls-files", "--stage", "-z", cwd=self.root), field=1)


class WorkingTree(NamedTuple):
    root: Path

    def text(self, path: str) -> str | None:
        return _text(self.content(path))

    def content(self, path: str) -> bytes | None:
        file = self.root / path
        return file.read_bytes() if os.path.isfile(file) else None

    def existing(self, paths: Collection[str]) -> set[str]:
        """A renamed folder often leaves ignored files behind, so the disk alone cannot say."""
        return {path for path in StagingArea(self.root).existing(paths) if os.path.lexists(self.root / path)}

    def blobs(self) -> dict[str, str]:
        """The ids that the files would have if all of them were committed now."""
        blobs = StagingArea(self.root).blobs()
        changed = git.listed_paths(
            "ls-files", "--modified", "--others", "--exclude-standard", "-z", cwd=self.root
        )
        plain = []
        for path in dict.fromkeys(changed):
            file = self.root / path
            if file.is_symlink():
                target = os.fsencode(file.readlink())
                blobs[path] = (
                    git.run_bytes("hash-object", "--stdin", cwd=self.root, stdin=target).decode().strip()
                )
            elif file.is_file():
                plain.append(path)
            elif not file.is_dir():
                blobs.pop(path, None)
        for start in range(0, len(plain), 200):
            batch = plain[start : start + 200]
            blobs.update(zip(batch, git.run("hash-object", "--", *batch, cwd=self.root).split(), strict=True))
        return blobs


Version = Commit | StagingArea | WorkingTree


def decoded(content: bytes) -> str:
    """From UTF-8, UTF-16 or UTF-32."""
    return content.decode(json.detect_encoding(content), errors="replace")


def _text(content: bytes | None) -> str | None:
    return None if content is None else decoded(content)


def _blob(name: str, root: Path) -> bytes | None:
    return git.read_blobs([name], root).get(name)


def _by_path(entries: list[str], field: int) -> dict[str, str]:
    parts = (entry.partition("\t") for entry in entries)
    return {path: details.split()[field] for details, _, path in parts}
