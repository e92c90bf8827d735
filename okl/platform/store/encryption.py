"""Credentials are encrypted at rest, with a key that is kept outside the database."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken

from okl.base.errors import Unavailable
from okl.platform.settings import Settings


def encrypt(settings: Settings, text: str) -> str:
    return _cipher(settings).encrypt(text.encode()).decode()


def decrypt(settings: Settings, sealed: str) -> str:
    try:
        return _cipher(settings).decrypt(sealed).decode()
    except InvalidToken:
        raise Unavailable("Stored credentials were encrypted with another OKL_ENCRYPTION_KEY.") from None


def _cipher(settings: Settings) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(settings.encryption_key.encode()).digest()))
