"""Build the webhook deliveries of made-up pull requests, for tests that need no GitHub to talk back."""

from okl.cli.demo.deliveries import PullStory as Pull

ADVICE = (
    "We never call `os.system()` in this project, because it goes through a shell. "
    "Always use `subprocess.run()` instead."
)
HUNK = "@@ -0,0 +1,1 @@\n+os.system(command)"

REPEATS = [
    ADVICE,
    "Please use `subprocess.run()` instead of `os.system()`, we always avoid the shell.",
    "`os.system()` is unsafe. Our convention is to use `subprocess.run()`.",
]


def merged_advice(number, wording=ADVICE, repo="acme/shop", **comment):
    """The deliveries of a pull request on which a reviewer makes the point, and which then merges."""
    pull = Pull(repo, number, author=f"author{number}")
    given = {"path": f"src/job{number}.py", "hunk": HUNK, "by": f"reviewer{number}", **comment}
    return [pull.comment(wording, **given), pull.merge()]
