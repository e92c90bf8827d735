"""Read and write a checkout's `.okl/proofs.toml`."""

from pathlib import Path

import msgspec

from okl.engine.proofs.checks import CHECKS_FILE, ProofCheck, checks_in
from okl.local.links import path_to_write
from okl.local.versions import WorkingTree

_HEADING = "# The commands that prove okl's lessons. `okl reverify` runs them, so review them as code.\n"


def read_checks(root: Path) -> dict[str, ProofCheck]:
    return checks_in(WorkingTree(root).text(CHECKS_FILE))


def save_check(root: Path, lesson_id: str, check: ProofCheck | None) -> None:
    """None removes it. Keeps the file's comments and its other entries."""
    import tomlkit

    file = path_to_write(root, CHECKS_FILE)
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else _HEADING)
    key = next((key for key in document if key.upper() == lesson_id), lesson_id)
    if check:
        document[key] = msgspec.to_builtins(check)
    else:
        del document[key]
    file.parent.mkdir(exist_ok=True)
    file.write_text(tomlkit.dumps(document), encoding="utf-8")
