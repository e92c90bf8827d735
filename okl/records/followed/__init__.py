"""Files that say what lessons should be, and that okl keeps in step with."""
