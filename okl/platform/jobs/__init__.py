"""Jobs, schedules and events, defined once for both runtimes."""
