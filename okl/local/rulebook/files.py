"""Take the rulebook and its ledger from the default branch, and write new ones into the checkout."""

from pathlib import Path

from okl.base.errors import Conflict, Invalid
from okl.engine.rulebook.names import LEDGER_FILE, RULEBOOK_FILE
from okl.engine.rulebook.reading import digest_of, read_ledger, text_in
from okl.engine.rulebook.values import Files
from okl.local import git
from okl.local.links import path_to_write
from okl.local.versions import Commit


def on_default_branch(root: Path) -> Files | None:
    """The maintainer's own commits on it count, pushed or not."""
    if not (branches := _default_branches(root)):
        return None
    is_ahead = git.ask("merge-base", "--is-ancestor", branches[0], branches[-1], cwd=root) is not None
    revision = branches[-1 if is_ahead else 0]
    if (rulebook := _text(root, revision, RULEBOOK_FILE)) is None:
        return None
    return Files(rulebook, _text(root, revision, LEDGER_FILE) or "", Commit(root, revision).time())


def refuse_to_overwrite_edits(root: Path) -> None:
    """Edits that are not on the default branch are nobody's word yet, and an export would undo them."""
    if not (path := path_to_write(root, RULEBOOK_FILE)).is_file():
        return
    ledger, branches = path_to_write(root, LEDGER_FILE), _default_branches(root)
    forks = [git.ask("merge-base", branch, "HEAD", cwd=root) for branch in branches]
    texts = [_text(root, revision, RULEBOOK_FILE) for revision in (*branches, *filter(None, forks))]
    here = digest_of(text_in(path.read_bytes()))
    if here in [digest_of(text) for text in texts if text is not None]:
        return
    if not ledger.is_file() or here != read_ledger(text_in(ledger.read_bytes(), LEDGER_FILE)).written:
        raise Conflict(
            f"{RULEBOOK_FILE} has edits that are not on the default branch, and an export would undo them. "
            "Commit them there first, or delete the file."
        )


def write_files(root: Path, files: Files) -> None:
    for name, text in ((RULEBOOK_FILE, files.rulebook), (LEDGER_FILE, files.ledger)):
        try:
            (path := path_to_write(root, name)).parent.mkdir(exist_ok=True)
            path.write_bytes(text.encode())
        except OSError as error:
            raise Invalid(f"{name} cannot be written: {error.strerror}.") from None


def _default_branches(root: Path) -> list[str]:
    if git.ask("rev-parse", "--git-dir", cwd=root) is None:
        return []
    return git.default_branches(root) or ["HEAD"] * bool(git.commit_of("HEAD", root))


def _text(root: Path, revision: str, file: str) -> str | None:
    content = git.read_blobs([name := f"{revision}:./{file}"], root).get(name)
    return None if content is None else text_in(content, file)
