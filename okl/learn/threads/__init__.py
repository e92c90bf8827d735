"""From review threads to lessons."""
