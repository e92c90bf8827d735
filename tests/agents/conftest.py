from tests.gate.checkout import checkout  # noqa: F401
