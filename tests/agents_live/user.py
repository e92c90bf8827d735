"""A user's machine: a home and a checkout, with each real agent logged in to the mock model."""

import json
import subprocess

import tomlkit

KEY = "dummy-key-of-the-user"
AGENTS = ("claude", "codex", "gemini", "copilot")
_AS_A_PERSON_WOULD = {
    "claude": ["claude", "--print"],
    "codex": ["codex", "exec", "--dangerously-bypass-hook-trust"],  # in place of approving them in /hooks
    "gemini": ["gemini", "--skip-trust"],
    "copilot": ["copilot", "--trust-folder"],
}


class User:
    def __init__(self, root, model_url):
        self.home, self.checkout = root / "home", root / "home/shop"
        self.checkout.mkdir(parents=True)
        subprocess.run(["git", "init", "--quiet", self.checkout], check=True)
        # Each login is stored where the agent keeps it. Copilot's needs GitHub, so it has variables instead.
        self.configure(
            ".claude/settings.json", apiKeyHelper=f"echo {KEY}", env={"ANTHROPIC_BASE_URL": model_url}
        )
        provider = {"name": "mock", "base_url": f"{model_url}/v1", "requires_openai_auth": True}
        self.configure(
            ".codex/config.toml",
            analytics={"enabled": False},
            model_provider="mock",
            model_providers={"mock": provider},
        )
        self.configure(".codex/auth.json", OPENAI_API_KEY=KEY)
        self.configure(
            ".gemini/settings.json",
            security={"auth": {"selectedType": "gemini-api-key"}},
            privacy={"usageStatisticsEnabled": False},
            model={"name": "gemini-2.5-pro"},
        )
        self.write(".gemini/.env", f"GEMINI_API_KEY={KEY}\n")
        self.environment = {
            "HOME": str(self.home),
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{model_url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "claude-sonnet-4.5",
        }

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, name, **settings):
        """Add to a settings file."""
        path, form = self.home / name, tomlkit if name.endswith(".toml") else json
        self.write(name, form.dumps({**(form.loads(path.read_text()) if path.exists() else {}), **settings}))

    def run(self, agent, prompt):
        """The agent with all its tools, files and hooks, in the checkout."""
        command = _AS_A_PERSON_WOULD[agent]
        return subprocess.run(
            command, input=prompt, cwd=self.checkout, text=True, capture_output=True, timeout=180
        )
