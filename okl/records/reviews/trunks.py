"""The branches that a change must reach to count as merged."""

from dataclasses import dataclass

from okl.records.repos.settings import settings_of
from okl.records.repos.tables import Repo

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop", "development", "devel", "dev")


@dataclass(frozen=True)
class Trunks:
    """The default branch and the release branches. `earlier` are names that the default one had, or may have."""

    repo: Repo
    earlier: tuple[str, ...] = ()

    def __contains__(self, branch: str) -> bool:
        is_default = branch in (self.repo.default_branch, *self.earlier)
        return is_default or settings_of(self.repo).is_release_branch(branch)


def trunks_in_delivery(repo: Repo, default_branch: str | None, live: bool) -> Trunks:
    """`default_branch` is what the delivery says. A recording may say nothing, or give today's name."""
    if default_branch is None:
        return Trunks(repo, _USUAL_DEFAULTS)
    # When a branch is renamed, the pull requests that were merged into it keep its old name.
    return Trunks(repo, (default_branch,) if live else (default_branch, "master"))
