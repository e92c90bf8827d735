"""Which token goes to which host."""

from okl.local.github.credentials import token_for


def test_gh_cannot_pass_on_a_variables_token_to_a_host_that_nobody_named(tmp_path, monkeypatch):
    (gh := tmp_path / "gh").write_text('#!/bin/sh\necho "$GH_TOKEN$GITHUB_TOKEN"\n')
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("GH_HOST", "GITHUB_SERVER_URL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.setenv(name, "for-github-com")
    assert token_for("https://git.example.test", named=False) is None
