"""Questions for a reader, as jobs: what waits, who answers, and what each answer changes."""
