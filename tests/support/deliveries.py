"""Build the webhook deliveries of made-up pull requests, for tests that need no GitHub to talk back."""

from okl.demo.deliveries import PullStory as Pull

ADVICE = (
    "We never call `os.system()` in this project, because it goes through a shell. "
    "Always use `subprocess.run()` instead."
)
HUNK = "@@ -0,0 +1,1 @@\n+os.system(command)"

__all__ = ["ADVICE", "HUNK", "Pull"]
