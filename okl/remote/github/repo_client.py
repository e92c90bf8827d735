"""A client for one repository: its paths start after /repos/OWNER/NAME."""

import base64
import tarfile
import time
from collections.abc import Callable, Iterator
from urllib.parse import quote

from okl.base.errors import NotFound, TooLarge
from okl.remote.github.client import Credential, GitHubClient

# The contents endpoint leaves out the text of larger files.
MAX_FILE_BYTES = 2**20


class RepoClient(GitHubClient):
    def __init__(
        self,
        api_url: str,
        credential: Credential,
        name: str,
        clock: Callable[[], float] = time.time,
        github_id: int | None = None,
    ) -> None:
        """Goes by `github_id` where it is known: after a rename, the name may come to mean another repository."""
        self._named = f"/repos/{quote(name)}"
        super().__init__(
            api_url, credential, f"/repositories/{github_id}" if github_id else self._named, clock
        )

    def by_name(self, path: str) -> str:
        """For an endpoint that is not known to work by id. `path` must hold an id that no namesake can have."""
        return self.api_url + self._named + path

    @property
    def is_app(self) -> bool:
        """Only an App can create check runs."""
        return self.credential.is_app

    def file(self, path: str, ref: str | None = None) -> str | None:
        """Its text. None also if it is too large."""
        try:
            content = self.content(path, ref)
        except TooLarge:
            return None
        return None if content is None else content.decode("utf-8-sig", errors="replace")

    def content(self, path: str, ref: str | None = None) -> bytes | None:
        """A file, by default on the default branch. None if it is absent, or no file."""
        if ".." in path.split("/"):  # it would lead out of the repository
            return None
        try:
            entry = self.get(f"/contents/{quote(path)}", ref=ref)
        except NotFound:
            return None
        if isinstance(entry, dict) and entry.get("encoding") == "none":
            raise TooLarge(f"{path} is over 1 MB, which is the most that okl reads from GitHub.")
        if not isinstance(entry, dict) or entry.get("encoding") != "base64":
            return None
        return base64.b64decode(entry["content"])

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
