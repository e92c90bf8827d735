"""The three places where a checkout keeps files: a commit, the index and the working tree."""

import os
from pathlib import Path
from typing import NamedTuple

from okl.local import git


class Commit(NamedTuple):
    root: Path
    revision: str

    def text(self, path: str) -> str | None:
        return _blob_text(f"{self.revision}:{path}", self.root)

    def blobs(self) -> dict[str, str]:
        """Each file's object id, by path."""
        entries = git.listed_paths("ls-tree", "-r", "-z", self.revision, cwd=self.root)
        return _by_path(entries, field=2)


class StagingArea(NamedTuple):
    root: Path

    def text(self, path: str) -> str | None:
        return _blob_text(f":0:{path}", self.root)

    def blobs(self) -> dict[str, str]:
        return _by_path(git.listed_paths("ls-files", "--stage", "-z", cwd=self.root), field=1)


class WorkingTree(NamedTuple):
    root: Path

    def text(self, path: str) -> str | None:
        file = self.root / path
        return file.read_bytes().decode(errors="replace") if os.path.isfile(file) else None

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


def _blob_text(name: str, root: Path) -> str | None:
    blob = git.read_blobs([name], root).get(name)
    return None if blob is None else blob.decode(errors="replace")


def _by_path(entries: list[str], field: int) -> dict[str, str]:
    parts = (entry.partition("\t") for entry in entries)
    return {path: details.split()[field] for details, _, path in parts}
