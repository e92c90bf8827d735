"""Hook managers write git's hooks anew at each install, so the gate goes where they keep their steps.

There it is only a call of okl's script inside `.git`, which does nothing in a clone without that script.
"""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from okl.base.errors import Invalid
from okl.local import git

SCRIPT = "okl/pre-push"
SHELL = re.compile(r"#! ?(\S*/(?:env +)?(?:ba|da)?sh(?: -\w+)?)\s*$", re.MULTILINE)
# It comes first, since the team's steps may exit or read the input, and it hands that input on.
_CALL = f"""\
# okl's gate. It runs only in clones where `okl init` was run.
okl_hook="$(git rev-parse --git-common-dir)/{SCRIPT}"
if [ -x "$okl_hook" ] && okl_refs=$(cat) && [ -n "$okl_refs" ]; then
    printf '%s\\n' "$okl_refs" | "$okl_hook" "$@" || exit
    exec <<OKL_REFS
$okl_refs
OKL_REFS
fi
"""
_SHEBANG = "#!/usr/bin/env sh\n"
_HUSKY_8 = '. "$(dirname -- "$0")/_/husky.sh"\n'
_HEAD = re.compile(r"(?s:.*?)^(?:\.|source) .*husky\.sh.*\n|#!.*\n|", re.MULTILINE)
_LEFTHOOK_NAMES = ("lefthook", ".lefthook", ".config/lefthook")
_LEFTHOOK_ENDINGS = (".yml", ".yaml", ".toml", ".json", ".jsonc")
_STEP = {"runner": "sh", "use_stdin": True}
_ADDED = "  # from `okl init`"
_TOML_STEP = f'\n[pre-push.scripts.okl]{_ADDED}\nrunner = "sh"\nuse_stdin = true\n'


class TeamScript(NamedTuple):
    """A pre-push script that the team commits: husky's, or one in a `core.hooksPath` of their own."""

    root: Path
    file: Path
    is_run: bool  # by git as it is set up now; before husky's first install it is not

    def is_wired(self) -> bool:
        return _CALL in text_of(self.file)

    def wire(self) -> None:
        if not self.is_wired():
            folder = self.file.parent
            is_husky_8 = (folder / "_/husky.sh").exists() and not (folder / "_/h").exists()
            text = text_of(self.file) or _SHEBANG + _HUSKY_8 * is_husky_8
            head = _HEAD.findall(text)[0]
            _write(self.file, head + _CALL + text.removeprefix(head))
        if not _is_tracked(self.file, self.root):
            self.file.chmod(0o755)

    def unwire(self) -> None:
        text = text_of(self.file).replace(_CALL, "")
        if text in (_SHEBANG, _SHEBANG + _HUSKY_8):
            self.file.unlink()
        else:
            _write(self.file, text)


class Lefthook(NamedTuple):
    """Its personal settings get a script. It would skip a command when the checked-out branch has no changes."""

    root: Path
    file: Path
    shared: Path
    is_run: bool

    def is_wired(self) -> bool:
        return "okl" in self._scripts(_settings(self.file)) and self._script().exists()

    def wire(self) -> None:
        if "okl" not in self._scripts(_settings(self.file)):
            _write(self.file, self._with_step(text_of(self.file)))
        _write(script := self._script(), _SHEBANG + _CALL)
        script.chmod(0o755)
        for file in (self.file, script):
            git.keep_out_of_commits(file.relative_to(self.root.resolve()).as_posix(), self.root)

    def unwire(self) -> None:
        self._script().unlink()
        text = text_of(self.file).replace(_TOML_STEP, "")
        if self.file.suffix.startswith(".json"):
            del self._scripts(settings := _settings(self.file))["okl"]
            text = json.dumps(settings, indent=2) + "\n"
        if text := "".join(line for line in text.splitlines(True) if not line.rstrip().endswith(_ADDED)):
            _write(self.file, text)
        else:
            self.file.unlink()

    def _script(self) -> Path:
        settings = _settings(self.file)
        with suppress(Invalid):  # such as JSON with comments; okl never writes the team's file
            settings = _settings(self.shared) | settings
        folder = settings.get("source_dir_local", ".lefthook-local")
        script = (self.root / str(folder) / "pre-push" / "okl").resolve()
        if not script.is_relative_to(self.root.resolve()):
            raise Invalid(f"lefthook's source_dir_local leads outside the repository, to {script.parent}.")
        return script

    @staticmethod
    def _scripts(settings: dict[str, Any]) -> dict[str, Any]:
        return (settings.get("pre-push") or {}).get("scripts") or {}

    def _with_step(self, text: str) -> str:
        if self.file.suffix == ".toml":
            return text + _TOML_STEP
        if self.file.suffix.startswith(".json"):
            settings = _settings(self.file)
            settings.setdefault("pre-push", {}).setdefault("scripts", {})["okl"] = _STEP
            return json.dumps(settings, indent=2) + "\n"
        return _with_yaml_step(text, self.file)


Manager = TeamScript | Lefthook


def manager_of(root: Path, hook: Path) -> Manager | None:
    """`hook` is the pre-push hook that git would run, were okl's not in its place."""
    folder = hook.parent
    if folder.name == "_" and (folder / "h").exists():  # husky 9
        return TeamScript(root, folder.parent / "pre-push", True)
    is_script = SHELL.match(text_of(hook)) and not hook.is_symlink()
    is_committed = is_script and folder.is_relative_to(root) and _is_tracked(folder / "pre-push", root)
    if (folder / "_/husky.sh").exists() or (is_committed and "lefthook" not in text_of(hook)):
        return TeamScript(root, folder / "pre-push", True)
    names = [(root / name, ending) for name in _LEFTHOOK_NAMES for ending in _LEFTHOOK_ENDINGS]
    if shared := next((Path(f"{name}{end}") for name, end in names if Path(f"{name}{end}").is_file()), None):
        own = (Path(f"{name}-local{end}") for name, end in names)
        file = next(filter(Path.is_file, own), shared.with_name(f"{shared.stem}-local.yml"))
        return Lefthook(root, file, shared, "call_lefthook" in text_of(hook))
    if (root / ".husky").is_dir() and not (root / ".husky").is_symlink():
        return TeamScript(root, root / ".husky/pre-push", False)
    return None


def warning_of_others(root: Path) -> str:
    """For the managers that okl cannot add a step to."""
    if (root / ".overcommit.yml").exists() or '"simple-git-hooks"' in text_of(root / "package.json"):
        return " Your hook manager's next install may remove it. Add `okl gate --pre-push` to its settings."
    return ""


def _with_yaml_step(text: str, file: Path) -> str:
    """As lines among the user's own, whose comments and layout stay."""
    import yaml

    node, missing, lines = yaml.compose(text), ["pre-push", "scripts"], text.splitlines()
    row, indent = len(lines), 0
    while isinstance(node, yaml.MappingNode) and not node.flow_style:
        row, indent = node.start_mark.line, node.start_mark.column
        entry = next(((key, value) for key, value in node.value if [key.value] == missing[:1]), None)
        if entry is None:
            node = None
        else:
            row, indent, node, missing = entry[0].start_mark.line + 1, indent + 2, entry[1], missing[1:]
    if node is not None and node.value != "":
        raise Invalid(
            f"okl cannot add its step to {file}. Write `pre-push` and its `scripts` without braces."
        )
    step = [f"{key}:" for key in missing] + [f"okl: {json.dumps(_STEP)}"]
    lines[row:row] = [f"{' ' * (indent + 2 * depth)}{line}{_ADDED}" for depth, line in enumerate(step)]
    return "\n".join(lines) + "\n"


def _settings(file: Path) -> dict[str, Any]:
    import tomllib

    import yaml

    try:
        text = text_of(file)
        return dict((tomllib.loads(text) if file.suffix == ".toml" else yaml.safe_load(text)) or {})
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise Invalid(f"{file} cannot be read: {error}") from error


def _is_tracked(file: Path, root: Path) -> bool:
    return bool(git.ask("ls-files", "--", str(file), cwd=root))


def _write(file: Path, text: str) -> None:
    if file.is_symlink():
        raise Invalid(f"{file} is a link, and okl does not write through one.")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="surrogateescape", newline="\n")


def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="surrogateescape") if file.is_file() else ""
