"""The server's settings, read from `OKL_*` variables. docs/configuration.md describes each."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from filelock import FileLock
from msgspec import Meta, Struct

from okl.base.environment import from_environment
from okl.base.errors import Invalid
from okl.base.home import home, write_private
from okl.engine.detectors.levels import DetectorThresholds
from okl.engine.lessons.policy import Thresholds

_SECRETS = {"webhook_secret": "", "admin_token": "okl_", "encryption_key": ""}


class Settings(Struct, frozen=True, kw_only=True):
    home: str
    webhook_secret: str = ""
    admin_token: str = ""
    encryption_key: str = ""
    database_url: Annotated[str, Meta(pattern=r"^(postgres(ql)?(\+psycopg)?|sqlite)://")] | None = None
    redis_url: Annotated[str, Meta(pattern=r"^rediss?://")] | None = None
    public_url: Annotated[str, Meta(pattern=r"^https?://[^/\s]+/?$")] | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["text", "json"] = "text"
    retention_days: Annotated[int, Meta(ge=0)] = 7
    lease_seconds: Annotated[float, Meta(gt=0)] = 60
    thresholds: Thresholds = msgspec.field(default_factory=Thresholds)
    detector_thresholds: DetectorThresholds = msgspec.field(default_factory=DetectorThresholds)

    def __repr__(self) -> str:
        return f"Settings(home={self.home!r})"  # the other fields hold secrets


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    environ = {**environ, "OKL_HOME": home() if environ is os.environ else environ["OKL_HOME"]}
    settings = from_environment(Settings, environ=environ)
    if settings.redis_url and not (settings.database_url or "").startswith("postgres"):
        raise Invalid("OKL_REDIS_URL needs OKL_DATABASE_URL to name a PostgreSQL database.")
    try:
        Path(settings.home).mkdir(mode=0o700, parents=True, exist_ok=True)
        generated = {name: _generated(settings, name) for name in _SECRETS if not getattr(settings, name)}
    except OSError as error:
        raise Invalid(f"The setting OKL_HOME names a folder that okl cannot use: {error}.") from None
    return msgspec.structs.replace(
        settings,
        thresholds=from_environment(Thresholds, environ=environ),
        detector_thresholds=from_environment(DetectorThresholds, environ=environ),
        **generated,
    )


def secret_path(settings: Settings, name: str) -> Path:
    return Path(settings.home, "secrets", name.replace("_", "-"))


def _generated(settings: Settings, name: str) -> str:
    path = secret_path(settings, name)
    with FileLock(Path(settings.home, "secrets.lock")):
        if not path.exists():
            write_private(str(path), (_SECRETS[name] + secrets.token_urlsafe(32)).encode())
    return path.read_text().strip()
