"""A wired checkout with a few lessons, in which the real agents work."""

import json
import subprocess
import sysconfig

from tests.agents_live.mock_model import Say

TASK = "Add an invoice export as CSV"
FOR_THE_TASK = "Stream the invoice export as CSV rows"
FOR_THE_FAILURE = "Run make deps on ModuleNotFoundError: No module named frobnicator"
BLOCKING, WARNING = "Use aware datetimes", "Use the logger, not print"
ANSWER = "The export is added."
_UNATTENDED = {
    "claude": ["claude", "-p", "--permission-mode", "acceptEdits", "--allowedTools=Bash,mcp__okl"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust"],  # in place of approving them in /hooks
    "gemini": ["gemini", "--approval-mode", "yolo"],
    "copilot": ["copilot", "--allow-all-tools", "--silent"],
}
_GOING_ON = {
    "claude": ["--continue"],
    "codex": ["resume", "--last", "-"],
    "gemini": ["--resume", "latest"],
    "copilot": ["--continue"],
}
# It stands on the PATH as `okl`, and keeps what each hook was given.
_OKL = """#!/bin/sh
[ "$1" = hook ] || exec {okl} "$@"
event=$(cat)
printf '{{"arguments": "%s", "event": %s}}\\n' "$*" "$event" >> {log}
printf '%s' "$event" | exec {okl} "$@"
"""


class Shop:
    def __init__(self, user, model, server, repo):
        self.user, self.model, self.server, self.repo = user, model, server, repo
        self.root, self.report = user.checkout, user.checkout / "src/report.py"
        self.hook_log = user.home / "hooks.jsonl"
        user.write(
            "bin/okl", _OKL.format(okl=f"{sysconfig.get_path('scripts')}/okl", log=self.hook_log)
        ).chmod(0o755)
        user.write("shop/src/report.py", "from datetime import datetime\n\n\ndef stamp():\n    return None\n")
        user.write("shop/fail.sh", "echo 'ModuleNotFoundError: No module named frobnicator' >&2; exit 1\n")
        user.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n")
        user.configure(".codex/config.toml", projects={str(self.root): {"trust_level": "trusted"}})
        user.configure(".gemini/trustedFolders.json", **{str(self.root): "TRUST_FOLDER"})
        user.configure(".copilot/config.json", trustedFolders=[str(self.root)])

    def wire(self):
        for title, pattern, level in [
            (BLOCKING, "datetime.utcnow()", "block"),
            (WARNING, "print($$$)", "warn"),
        ]:
            self.record(
                title, detector={"kind": "ast", "language": "python", "pattern": pattern, "level": level}
            )
        self.record(FOR_THE_TASK, body="Invoice exports are large, so yield a `Row<T>` at a time.")
        self.record(FOR_THE_FAILURE, kind="ci", paths=["deps/"])
        for command in (["okl", "init", "--home"], ["git", "add", "-A"], ["git", "commit", "-qm", "Start"]):
            subprocess.run(command, cwd=self.root, check=True, capture_output=True)

    def record(self, title, **fields):
        return self.server.record(title, self.repo, **fields)

    def play(self, agent, *steps, prompt=TASK, folder=".", going_on=False, without=None):
        """What the agent printed. After `steps`, the model gives ANSWER, and then only says that it is done."""
        self.model.steps[:], self.model.requests[:] = [*steps, Say(ANSWER), Say("Nothing more.")], []
        command = [word for word in _UNATTENDED[agent] if word != without] + _GOING_ON[agent] * going_on
        done = subprocess.run(
            command, input=prompt, cwd=self.root / folder, text=True, capture_output=True, timeout=180
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def heard(self, request):
        return json.dumps(self.model.requests[request].body, ensure_ascii=False)

    def is_news(self, text, request):
        return self.heard(request).count(text) > self.heard(request - 1).count(text)

    def checkup(self, name):
        done = subprocess.run(["okl", "doctor", "--json"], cwd=self.root, capture_output=True)
        return next(each["status"] for each in json.loads(done.stdout) if each["name"] == name)
