"""Each of these modules registers its jobs and listeners beside the logic that they run."""

from okl.github import following, installations, objections, replies

__all__ = ["following", "installations", "objections", "replies"]
