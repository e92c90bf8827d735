"""Text, diffs, paths, errors and time: what every layer needs."""
