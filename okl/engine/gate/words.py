"""The words of a text, as a quick test of which patterns could match it."""

_WORD_BYTES = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte == 95 else 32 for byte in range(256))


def words_in(text: str) -> set[bytes]:
    return set(text.encode(errors="replace").translate(_WORD_BYTES).split())
