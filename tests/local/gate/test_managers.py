"""Hook managers, as small stand-ins that lay out and call files as the real ones do."""

import tomllib

import pytest
import yaml

from okl.local.gate import hook
from tests.support.checkout import MISTAKE

STEPS = "cat >> ../seen\nexit 0\n"
HUSKY_8 = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\n'


def script(checkout, name, text):
    checkout.write(name, text).chmod(0o755)


def husky_9(checkout):
    script(
        checkout, ".husky/_/h", 's="$(dirname "$0")/../pre-push"\n[ -f "$s" ] || exit 0\nsh -e "$s" "$@"\n'
    )
    script(checkout, ".husky/_/pre-push", '#!/usr/bin/env sh\n. "$(dirname "$0")/h"')
    checkout.write(".husky/_/.gitignore", "*")
    checkout.git("config", "core.hooksPath", ".husky/_")


def husky_8(checkout):
    script(checkout, ".husky/_/husky.sh", '[ -n "$again" ] || { again=1 sh -e "$0" "$@"; exit; }\n')
    checkout.write(".husky/_/.gitignore", "*")
    checkout.git("config", "core.hooksPath", ".husky")


def own_folder(checkout):
    checkout.git("config", "core.hooksPath", ".husky")


def lefthook(checkout):
    runs = 'grep -q okl: lefthook-local.yml || exit 0; sh .lefthook-local/pre-push/okl "$3"'
    script(
        checkout,
        ".git/hooks/pre-push",
        f'#!/bin/sh\ncall_lefthook() {{ {runs}; }}\ncall_lefthook run pre-push "$@"',
    )


def times_held(checkout):
    push = checkout.push("origin", "main")
    assert bool(push.returncode) == ("block:" in push.stdout), push.stderr
    return push.stdout.count("okl gate: blocked")


@pytest.mark.parametrize("installed_first", [True, False])
@pytest.mark.parametrize(
    ("manager", "head"), [(husky_9, ""), (husky_8, HUSKY_8), (own_folder, "#!/bin/sh\n")]
)
def test_the_teams_script_keeps_its_steps_and_the_gate_outlasts_an_install(
    wired, manager, head, installed_first
):
    script(wired, ".husky/pre-push", head + STEPS)
    wired.commit()
    if installed_first:
        manager(wired)
    hook.install(wired.path)
    assert "already" in hook.install(wired.path)
    manager(wired)
    assert wired.git("status", "--porcelain") == "M .husky/pre-push"
    assert hook.is_as_written(hook.installed_hook(wired.path), wired.path)
    wired.commit()
    assert wired.push("origin", "main").stdout.count("okl gate: passed") == 1
    assert len((wired.path.parent / "seen").read_text().splitlines()) == 1
    wired.commit({"a.py": MISTAKE})
    assert times_held(wired) == 1
    hook.uninstall(wired.path)
    assert (wired.path / ".husky/pre-push").read_text() == head + STEPS
    wired.git("restore", ".")  # as in a teammate's clone
    assert times_held(wired) == 0


@pytest.mark.parametrize("manager", [husky_8, husky_9, lefthook])
def test_a_manager_with_no_pre_push_step_gets_one(wired, manager):
    wired.commit({"lefthook.yml": "pre-commit: {}\n"} if manager is lefthook else {})
    manager(wired)
    hook.install(wired.path)
    manager(wired)
    assert manager is not lefthook or wired.git("status", "--porcelain") == ""
    wired.commit({"a.py": MISTAKE})
    assert times_held(wired) == 1 and hook.installed_hook(wired.path)
    hook.uninstall(wired.path)
    assert times_held(wired) == 0 and not hook.installed_hook(wired.path)


def test_a_hook_that_displaced_the_teams_gives_its_place_back(wired):
    husky_8(wired)
    script(wired, ".husky/pre-push", HUSKY_8 + STEPS)
    wired.commit()
    (wired.path / ".husky/pre-push").rename(wired.path / ".husky/pre-push.before-okl")
    (wired.path / ".git/hooks/pre-push").rename(wired.path / ".husky/pre-push")
    hook.install(wired.path)
    assert wired.git("status", "--porcelain") == "M .husky/pre-push"
    assert (wired.path / ".husky/pre-push").read_text().endswith(STEPS)


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        ("yml", "# mine\ncolors: false\n"),
        ("yaml", "pre-push:\n    # mine\n    commands:\n        lint:\n            run: make\n"),
        ("yml", "pre-push:\n  scripts:\n    mine.sh:\n      runner: sh\n"),
        ("yml", "pre-push:\n"),
        ("toml", "[pre-push.commands.lint]\nrun = 'make'\n"),
    ],
)
def test_personal_lefthook_settings_stay_as_they_were(checkout, ending, text):
    checkout.write("lefthook.yml", "")
    file = checkout.write(f"lefthook-local.{ending}", text)
    hook.install(checkout.path)
    settings = (tomllib.loads if ending == "toml" else yaml.safe_load)(file.read_text())
    assert settings["pre-push"]["scripts"]["okl"] == {"runner": "sh", "use_stdin": True}
    hook.uninstall(checkout.path)
    assert file.read_text() == text


def test_another_manager_is_named_as_a_risk(checkout):
    checkout.write("package.json", '{"simple-git-hooks": {}}')
    assert "may remove it" in hook.install(checkout.path)
