"""What maintainers and operators do: triage, figures, import and export, backups, erasure, sign-in."""
