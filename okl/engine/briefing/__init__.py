"""Choose the few lessons that apply to a task, a change or an error, and word them as cards."""
