"""okl inside coding agents. Hooks import this package on every prompt, so it stays empty."""
