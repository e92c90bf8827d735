import pytest

from okl.base.text.secrets import REDACTED, redact

VALUE = "q7Zp2Lx9" * 4


@pytest.mark.parametrize(
    "template",
    [
        "use ghp_{} for it",
        "postgres://app:{}@db/shop",
        "Authorization: Bearer {}",
        'api_key = "{}"',
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_credentials_are_redacted(template):
    redacted = redact(template.format(VALUE))
    assert REDACTED in redacted
    assert VALUE not in redacted


@pytest.mark.parametrize(
    "text",
    [
        "token = settings.api_token",
        "apiKey: process.env.K8S_API_KEY",
        "secret = sha256_digest(data)",
        "postgres://user:password@host/db",
        '"password": "Password for the web interface"',
    ],
)
def test_code_and_placeholders_are_left_alone(text):
    assert redact(text) == text
