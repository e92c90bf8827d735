"""Choose the lessons for a task, a change or an error, and word them as cards and lines."""
