from tests.gate.checkout import checkout, shared_server, wired  # noqa: F401
