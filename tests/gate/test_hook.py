import pytest

from okl.errors import Invalid
from okl.gate import hook
from tests.gate.checkout import MISTAKE

RECORDER = '#!/bin/sh\n{ basename "$0"; echo "$1"; cat; } > ../seen\nexit "${THEIR_EXIT:-0}"\n'


def add_hook(checkout, folder, script=RECORDER):
    file = checkout.write(f"{folder}/pre-push", script)
    file.chmod(0o755)
    return file


@pytest.mark.parametrize("folder", [".git/hooks", ".githooks", "../hooks for all"])
def test_an_earlier_hook_keeps_its_name_input_and_say(wired, folder, monkeypatch):
    hook.uninstall(wired.path)
    wired.git("config", "core.hooksPath", folder)
    add_hook(wired, folder)
    hook.install(wired.path)
    old, new = wired.git("rev-parse", "HEAD"), wired.commit({"a.py": MISTAKE})
    assert wired.lesson in wired.push("origin", "main").stdout
    expected = f"pre-push\norigin\nrefs/heads/main {new} refs/heads/main {old}\n"
    assert (wired.path.parent / "seen").read_text() == expected
    monkeypatch.setenv("THEIR_EXIT", "3")
    assert wired.push("origin", f"{old}:refs/heads/spare").returncode


def test_installing_twice_and_removing_leaves_what_was_there(checkout):
    theirs = add_hook(checkout, ".git/hooks")
    assert "Would install" in hook.install(checkout.path, dry_run=True) and not hook.is_installed(
        checkout.path
    )
    assert "runs first" in hook.install(checkout.path)
    assert "already" in hook.install(checkout.path) and hook.is_installed(checkout.path)
    hook.uninstall(checkout.path)
    assert "no okl" in hook.uninstall(checkout.path)
    assert (list(theirs.parent.iterdir()), theirs.read_text()) == ([theirs], RECORDER)


def test_no_hook_is_lost_when_another_tool_overwrites_ours(checkout):
    for script in ("#!/bin/sh\necho one\n", "#!/bin/sh\necho two\n"):
        folder = add_hook(checkout, ".git/hooks", script).parent
        hook.install(checkout.path)
    assert [file.read_text().split()[-1] for file in sorted(folder.glob("*.before-okl*"))] == ["two", "one"]


def test_a_folder_of_hooks_for_all_repositories_gates_only_those_that_asked(wired):
    wired.git("config", "--global", "core.hooksPath", str(wired.path.parent / "hooks"))
    hook.install(wired.path)
    wired.commit({"a.py": MISTAKE})
    assert wired.push("origin", "main").returncode
    assert "share" in hook.uninstall(wired.path) and not hook.is_installed(wired.path)
    assert wired.push("origin", "main").returncode == 0


def test_hooks_that_are_switched_off_are_named(checkout):
    checkout.git("config", "core.hooksPath", "/dev/null")
    with pytest.raises(Invalid, match="switched off"):
        hook.install(checkout.path)
