"""Acting as a GitHub App, and as one of its installations."""

from datetime import UTC, datetime, timedelta

from okl.remote.github.client import Credential, GitHubClient

# Leaves time for a slow request, and for a clock that differs from GitHub's.
RENEW_EARLY = timedelta(minutes=5)


class AppCredential(Credential):
    is_app = True

    def __init__(self, app_id: int, private_key: str) -> None:
        from github import Auth  # slow to import

        super().__init__()
        self._auth = Auth.AppAuth(app_id, private_key)

    def token(self) -> str:
        return self._auth.token


class InstallationCredential(Credential):
    is_app = True

    def __init__(self, app: GitHubClient, installation_id: int) -> None:
        super().__init__()
        self._app, self._installation_id = app, installation_id
        self._renew_at: datetime | None = None

    def token(self) -> str | None:
        if not self._renew_at or datetime.now(UTC) >= self._renew_at:
            grant = self._app.post(f"/app/installations/{self._installation_id}/access_tokens")
            self._token = grant["token"]
            self._renew_at = datetime.fromisoformat(grant["expires_at"]) - RENEW_EARLY
        return self._token

    def discard_token(self) -> bool:
        self._renew_at = None
        return True
