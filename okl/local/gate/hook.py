"""Install and remove the pre-push hook, keeping any hook that was there."""

import os
import re
import shlex
import sysconfig
from itertools import count
from pathlib import Path
from zlib import crc32

from okl.base.errors import Invalid
from okl.local import git
from okl.local.gate.managers import SCRIPT, SHELL, Lefthook, Manager, manager_of, text_of, warning_of_others
from okl.local.gate.pushes import REMOTE, WIRED_AT

TRIAL = "OKL_HOOK_TRIAL"  # set by `okl doctor`, which must not set off the hook that was there
_MARK = "# okl's pre-push hook."
_KEPT = "pre-push.before-okl"
_OPT_IN = "okl.prePush"
_SCRIPT = """\
#!/bin/sh
{mark} `okl init` writes it; put your own steps in {kept_name}.
input=$(cat; echo .)
kept={kept}
if [ -x "$kept" ] && [ -z "${trial}" ]; then
    printf %s "${{input%.}}" | {run_kept} "$@" || exit
fi
{opt_in}okl={okl}
command -v "$okl" >/dev/null || okl=okl
if ! command -v "$okl" >/dev/null; then
    echo "okl gate: could not check: okl is not installed. Install it, or use git push --no-verify." >&2
    exit 2
fi
printf %s "${{input%.}}" | {remote}="$1" "$okl" gate --pre-push || exit
"""


def install(root: Path, dry_run: bool = False) -> str:
    """Says what was done, or would be."""
    folder = git.hooks_folder(root)
    if folder.exists() and not folder.is_dir():
        raise Invalid(f"Hooks are switched off: core.hooksPath is {folder}, which is not a folder.")
    if (manager := _manager(root)) is None:
        return _install_own(folder, root, dry_run) + warning_of_others(root)
    script = git.common_folder(root) / SCRIPT
    text = _script(script.with_name(_KEPT), root)
    done = f"The gate is already a step of {manager.file}."
    if not (manager.is_wired() and text_of(script) == text):
        done = f"{'Would add' if dry_run else 'Added'} the gate as a step of {manager.file}."
    if isinstance(manager, Lefthook):
        done += " That file is this worktree's own, so any other needs `okl init` too."
    if not dry_run:
        if manager.is_run and (hook := _our_hook(folder)) and not _is_edited(hook):
            _remove(hook)  # or the gate would run twice
        manager.wire()
        script.parent.mkdir(exist_ok=True)
        if not _is_edited(script):
            script.write_text(text, encoding="utf-8", newline="\n")
        script.chmod(0o755)
        _configure(root, shared=False)
    # Until the manager's next install puts its own hook in place.
    return done if manager.is_run else f"{done} {_install_own(folder, root, dry_run)}"


def _manager(root: Path) -> Manager | None:
    folder = git.hooks_folder(root)
    return manager_of(root, folder / (_KEPT if _our_hook(folder) else "pre-push"))


def _install_own(folder: Path, root: Path, dry_run: bool) -> str:
    hook, kept = _our_hook(folder) or folder / "pre-push", folder / _KEPT
    displaces = os.path.lexists(hook) and _MARK not in text_of(hook)
    script = _script(hook if displaces else kept, root)
    if installed_hook(root) and text_of(hook) == script:
        return f"The pre-push hook is already in {hook}."
    edited = _is_edited(hook)
    if not dry_run:
        folder.mkdir(parents=True, exist_ok=True)
        if displaces:
            _set_aside(kept)
            hook.rename(kept)
        if not edited:
            hook.write_text(script, encoding="utf-8", newline="\n")
        hook.chmod(0o755)
        _configure(root, _is_shared(folder, root))
    if edited:
        return f"The pre-push hook in {hook} was edited, so it stays as it is."
    done = f"{'Would install' if dry_run else 'Installed'} the pre-push hook in {hook}."
    return f"{done} The hook that was there runs first, from {_KEPT}." if displaces else done


def uninstall(root: Path, dry_run: bool = False) -> str:
    folder, manager, done = git.hooks_folder(root), _manager(root), []
    if hook := _our_hook(folder):
        done.append(_uninstall_own(hook, root, dry_run))
    if manager and manager.is_wired():
        done.append(f"{'Would take' if dry_run else 'Took'} the gate out of {manager.file}.")
        if not dry_run:
            manager.unwire()
    if not dry_run:
        # lefthook sets the hook that it finds aside, and puts it back when it is uninstalled.
        for script in (git.common_folder(root) / SCRIPT, folder / "pre-push.old"):
            if _MARK in text_of(script) and not _is_edited(script):
                script.unlink()
        for setting in (_OPT_IN, WIRED_AT):
            git.ask("config", "--local", "--unset", setting, cwd=root)
    return " ".join(done) or "There is no okl pre-push hook."


def _uninstall_own(hook: Path, root: Path, dry_run: bool) -> str:
    folder = hook.parent
    if _is_shared(folder, root) and not folder.is_relative_to(root):
        verb = "Would switch" if dry_run else "Switched"
        return f"{verb} off {hook} here. Other repositories share the file."
    if _is_edited(hook):
        return f"The pre-push hook in {hook} was edited, so it stays. Take okl's lines out of it yourself."
    if not dry_run:
        _remove(hook)
    return f"{'Would remove' if dry_run else 'Removed'} okl's pre-push hook from {hook}."


def _remove(hook: Path) -> None:
    hook.unlink()
    kept = hook.with_name(_KEPT)
    if os.path.lexists(kept) and not (hook.suffix == ".legacy" and _is_pre_commits(kept)):
        kept.rename(hook)


def installed_hook(root: Path) -> Path | None:
    """okl's script, if git would run it for this checkout."""
    folder = git.hooks_folder(root)
    hook, script = _our_hook(folder), git.common_folder(root) / SCRIPT
    if hook is None and script.exists() and (manager := _manager(root)):
        return script if manager.is_run and manager.is_wired() else None
    if hook is None or not os.access(hook, os.X_OK):
        return None
    wanted = not _is_shared(folder, root) or git.ask("config", "--bool", _OPT_IN, cwd=root) == "true"
    return hook if wanted else None


def is_as_written(hook: Path, root: Path) -> bool:
    """Whether this is exactly what `okl init` would write now, and so safe to run."""
    return text_of(hook) == _script(hook.with_name(_KEPT), root)


def _configure(root: Path, shared: bool) -> None:
    if shared:
        git.run("config", "--local", _OPT_IN, "true", cwd=root)
    if not git.ask("config", "--local", WIRED_AT, cwd=root) and (head := git.commit_of("HEAD", root)):
        git.run("config", "--local", WIRED_AT, head, cwd=root)


def _sealed(script: str) -> str:
    checksum = crc32(script.encode(errors="replace"))
    return f"{script}# Checksum {checksum:08x}: okl leaves this file alone once it is edited.\n"


def _is_edited(hook: Path) -> bool:
    text = text_of(hook)
    return _MARK in text and text != _sealed(text.rpartition("# Checksum ")[0])


def _our_hook(folder: Path) -> Path | None:
    """`pre-commit install` moves the hook that it finds to pre-push.legacy, and goes on running it."""
    hook = folder / "pre-push"
    hook = hook.with_suffix(".legacy") if _is_pre_commits(hook) else hook
    return hook if _MARK in text_of(hook) else None


def _is_pre_commits(hook: Path) -> bool:
    return "File generated by pre-commit" in text_of(hook)


def _is_shared(folder: Path, root: Path) -> bool:
    """With core.hooksPath the hook also runs for teammates or for other repositories, so each opts in."""
    return not folder.is_relative_to(git.common_folder(root))


def _script(earlier: Path, root: Path) -> str:
    text, shared = text_of(earlier), _is_shared(earlier.parent, root)
    committed = shared and earlier.is_relative_to(root)
    shell = SHELL.match(text)
    # Dispatchers such as husky's look at their own file name, so they are run under the one they had.
    by_name = shell and re.search(r"\$\{?0|husky|/h\"", text) and "BASH_SOURCE" not in text
    sourced = shell and by_name and not earlier.is_symlink()
    script = _SCRIPT.format(
        trial=TRIAL,
        remote=REMOTE,
        mark=_MARK,
        kept_name=_KEPT,
        # Once pre-commit has installed itself again over this script, its older copy must not run too.
        kept='"$0.before-okl"' if _is_pre_commits(earlier) else f'"$(dirname "$0")/{_KEPT}"',
        run_kept=f'OKL_KEPT="$kept" {shell[1]} -c \'. "$OKL_KEPT"\' "$0"' if shell and sourced else '"$kept"',
        opt_in=f'[ "$(git config --bool {_OPT_IN})" = true ] || exit 0\n' if shared else "",
        okl="okl" if committed else shlex.quote(str(Path(sysconfig.get_path("scripts"), "okl"))),
    )
    return _sealed(script)


def _set_aside(kept: Path) -> None:
    """Another tool has replaced our hook since this one was kept. It no longer runs, but is not lost."""
    if os.path.lexists(kept):
        names = (kept.with_name(f"{_KEPT}.{number}") for number in count(1))
        kept.rename(next(name for name in names if not os.path.lexists(name)))
