"""The tokens that hooks add to whole conversations: `python -m benchmarks.conversation CHECKOUT [--show]`.

CHECKOUT is wired to a running server that has learned its repository. Each conversation redoes one of its
latest commits: the subject is the prompt, and the agent reads and then writes each changed file. The
checkout is not changed.
"""

import argparse
import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from okl.engine.briefing.page import CHARACTERS_PER_TOKEN
from tests.support.harness import OKL

Event = tuple[str, dict[str, object]]
_MOST_FILES = 8


def git(checkout: Path, *args: str) -> str:
    return subprocess.check_output(["git", *args], cwd=checkout, text=True, errors="replace")


def events_of(checkout: Path, commit: str) -> Iterator[Event]:
    yield "UserPromptSubmit", {"prompt": git(checkout, "log", "-1", "--format=%s", commit)}
    names = git(checkout, "show", "--format=", "--name-only", "-z", "--diff-filter=AM", commit).split("\0")
    for name in [name for name in names if (checkout / name).is_file()][:_MOST_FILES]:
        file = {"file_path": str(checkout / name)}
        diff = git(checkout, "show", "--format=", "-U0", commit, "--", name).split("\n")[4:]
        added = "\n".join(line[1:] for line in diff if line.startswith("+"))
        content = f"{(checkout / name).read_text(errors='replace')}\n{added}\n"
        yield "PreToolUse", {"tool_name": "Read", "tool_input": file}
        yield "PreToolUse", {"tool_name": "Write", "tool_input": file | {"content": content}}
    yield "UserPromptSubmit", {"prompt": "thanks, that looks good"}


def told(checkout: Path, commits: list[str]) -> str:
    """All that one conversation hears, in which these commits are made."""
    events: list[Event] = [("SessionStart", {"source": "startup"})]
    events += [event for commit in commits for event in events_of(checkout, commit)]
    session, texts = os.urandom(8).hex(), []
    for name, fields in events:
        event = json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(checkout), **fields})
        reply = subprocess.check_output([OKL, "hook", "claude"], input=event, cwd=checkout, text=True)
        if text := json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext"):
            texts.append(text)
    return "\n\n".join(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=lambda name: Path(name).resolve())
    parser.add_argument("--commits", type=int, default=20)
    parser.add_argument("--show", action="store_true", help="print what the long conversation heard")
    args = parser.parse_args()
    log = git(args.checkout, "log", "--no-merges", "--format=%H %an", f"-{20 * args.commits}").splitlines()
    commits = [line.split()[0] for line in log if "github-actions" not in line and "[bot]" not in line]
    commits = commits[: args.commits]
    tokens = [len(told(args.checkout, [commit])) // CHARACTERS_PER_TOKEN for commit in commits]
    long = told(args.checkout, commits)
    if args.show:
        print(long)
    print(f"one task: median {statistics.median(tokens):.0f} tokens, at most {max(tokens)}")
    print(f"all {len(commits)} tasks in one conversation: {len(long) // CHARACTERS_PER_TOKEN} tokens")


if __name__ == "__main__":
    main()
