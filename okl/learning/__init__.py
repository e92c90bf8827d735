"""From review threads to lessons: choose, word, match."""
