"""A client for one repository: its paths start after /repos/OWNER/NAME."""

import base64
import tarfile
import time
from collections.abc import Callable, Iterator
from urllib.parse import quote

from okl.errors import NotFound
from okl.github.client import Client, Credential

# The contents endpoint leaves out the text of larger files.
MAX_FILE_BYTES = 2**20


class RepoClient(Client):
    def __init__(
        self, api_url: str, credential: Credential, repo: str | int, clock: Callable[[], float] = time.time
    ) -> None:
        """`repo` is a name or GitHub's id. After a rename, the name may come to mean another repository."""
        prefix = f"/repositories/{repo}" if isinstance(repo, int) else f"/repos/{quote(repo)}"
        super().__init__(api_url, credential, prefix, clock)

    @property
    def is_app(self) -> bool:
        """Only an App can create check runs."""
        return self.credential.is_app

    def file(self, path: str, ref: str | None = None) -> str | None:
        """A file's text, by default on the default branch. None if it is absent, no file, or too large."""
        if ".." in path.split("/"):  # it would lead out of the repository
            return None
        try:
            entry = self.get(f"/contents/{quote(path)}", ref=ref)
        except NotFound:
            return None
        if not isinstance(entry, dict) or entry.get("encoding") != "base64":
            return None
        return base64.b64decode(entry["content"]).decode("utf-8-sig", errors="replace")

    def files(self, ref: str) -> Iterator[tuple[str, bytes]]:
        """The path and content of every file at `ref` that is not too large, streamed from one archive."""
        with (
            self.download(f"/tarball/{quote(ref)}") as stream,
            tarfile.open(fileobj=stream, mode="r|gz") as archive,
        ):
            for member in archive:
                if (
                    member.isfile()
                    and member.size <= MAX_FILE_BYTES
                    and (content := archive.extractfile(member))
                ):
                    yield member.name.partition("/")[2], content.read()
