"""A repository's files as GitHub has them at one commit."""

from typing import NamedTuple
from urllib.parse import quote

from okl.base.errors import TooLarge
from okl.remote.github.repo_client import RepoClient


class TreeOnGitHub(NamedTuple):
    client: RepoClient
    ref: str

    def text(self, path: str) -> str | None:
        return self.client.file(path, self.ref)

    def blobs(self) -> dict[str, str]:
        listing = self.client.get(f"/git/trees/{quote(self.ref)}", recursive=1)
        if listing["truncated"]:
            raise TooLarge("The repository has more files than GitHub lists at once.")
        return {entry["path"]: entry["sha"] for entry in listing["tree"] if entry["type"] != "tree"}
