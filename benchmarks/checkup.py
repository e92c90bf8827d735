"""Which of nvim-lspconfig's lessons a checkup sets aside, and whether it should have.

    OKL_LLM_COMMAND=... JUDGE=... python -m benchmarks.checkup DATA CHECKOUT WORK

WORK/okl is the home that it learns into, and may have read the history already.
"""

import os
import sys
from collections import Counter
from pathlib import Path

from benchmarks.judging import judged_yes, okl
from okl.cli.options import connect
from okl.cli.servers import local_store

REPO = "neovim/nvim-lspconfig"
WATCHED = ("find_git_ancestor", "single_file_support", "single-file support")
_OUTDATED = (
    "would a maintainer of this repository today object to new code that follows the `lesson`? "
    "`files` are its contributor docs and its lint script, and `code` surrounds a line that may bear on it."
)


def main(data: Path, checkout: Path, work: Path) -> None:
    os.environ["OKL_HOME"] = str(work / "okl")
    okl("learn", "--from", data / "history/lspconfig.jsonl.gz", "--with", "command", "--yes", cwd=checkout)
    client = connect(REPO)
    with local_store(learns=True, may_create=True):
        rules, aside = client.get("/rulebook", repo=REPO), client.get("/checkup/outdated", repo=REPO)
    print("Briefed:", dict(Counter(rule["checked"] or "unchecked" for rule in rules)))
    for rule in rules:
        if any(name in rule["title"] for name in WATCHED):
            print(f"  Briefed ({rule['checked']}): {rule['title']}")
    items = []
    for lesson in aside:
        file, line = lesson["checked_by"]["file"], lesson["checked_by"]["line"]
        around = (checkout / file).read_text().splitlines()[max(line - 10, 0) : line + 10]
        items.append({"lesson": lesson["title"], "file": file, "code": around})
    files = {name: (checkout / name).read_text() for name in ("CONTRIBUTING.md", ".github/ci/lint.sh")}
    right = judged_yes(_OUTDATED, items, files=files)
    for at, item in enumerate(items):
        print(f"  Set aside {'rightly' if at in right else 'WRONGLY'}: {item['lesson']}")
    wrong = len(aside) - len(right)
    print(f"{len(aside)} set aside. {wrong} of {len(rules) + wrong} sound lessons were wrongly set aside.")


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
