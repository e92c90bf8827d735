"""Where the files are. Hooks import this, so it imports nothing."""

RULEBOOK_FILE, LEDGER_FILE = ".okl/rulebook.toml", ".okl/rulebook.lock"
